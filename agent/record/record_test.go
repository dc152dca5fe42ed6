package record

import (
	"context"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"reins/control"
	"reins/tools"
	"reins/tools/desktop"
	"reins/tools/desktop/memory"
)

// tapped is the in-memory desktop with a tap, through which the test is the person.
type tapped struct {
	*memory.Desktop
	seen func(desktop.Tapped)
	gone chan struct{}
}

type slowTap struct{ gone chan struct{} }

func (d *tapped) Tap(_ string, seen func(desktop.Tapped)) (desktop.Tap, error) {
	d.seen, d.gone = seen, make(chan struct{})
	return slowTap{d.gone}, nil
}

// Flush takes long, so that half an hour passes in a few looks.
func (slowTap) Flush(ctx context.Context) error { return control.Sleep(ctx, 20*time.Second) }

func (slowTap) Layers([]desktop.Window) (desktop.Layers, error) { return desktop.Layers{}, nil }
func (slowTap) Mark() desktop.Mark                              { return desktop.Mark{} }
func (t slowTap) Gone() <-chan struct{}                         { return t.gone }
func (t slowTap) Close()                                        { close(t.gone) }

type noTrees struct{}

func (noTrees) Elements(context.Context, desktop.Window, bool) (desktop.Tree, error) {
	return desktop.Tree{}, desktop.ErrNoTree
}
func (noTrees) Close() {}

func newRecorder() *Recorder {
	return New(Options{
		Registry: new(control.Registry), StopChord: func() string { return "" }, Changed: func() {},
		Env: func() *tools.Env { return &tools.Env{Resources: &tools.RunResources{}} },
	})
}

func deskOf(screen desktop.Desktop) Desk {
	return Desk{Desktop: screen, Access: noTrees{}, Problem: func() error { return nil }}
}

func TestADesktopWithNoTapIsRefused(t *testing.T) {
	_, err := newRecorder().Start(deskOf(memory.New()), Request{})
	if err == nil || !strings.Contains(err.Error(), "only on X11") {
		t.Errorf("got %v", err)
	}
}

func TestARecordingEndsAtItsLimitAndItsReviewIsForgotten(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, screen := newRecorder(), &tapped{Desktop: memory.New()}
		if _, err := r.Start(deskOf(screen), Request{}); err != nil {
			t.Fatal(err)
		}
		screen.seen(desktop.Tapped{Key: desktop.F1})
		time.Sleep(Limit + time.Minute)
		<-screen.gone
		screen.seen(desktop.Tapped{Key: desktop.Escape})
		if status := r.Status(); status.State != InReview || len(status.Steps) != 1 || !strings.Contains(status.Reason, "limit of 30 minutes") {
			t.Errorf("at the limit: %+v", status)
		}
		time.Sleep(reviewLimit)
		if status := r.Status(); status.State != Ended || len(status.Steps) > 0 {
			t.Errorf("an hour later: %+v", status)
		}
	})
}
