package agent

import (
	"context"
	"log/slog"
	"slices"
	"sync/atomic"
	"time"

	"reins/agent/journal"
	"reins/control"
	"reins/hitl"
	"reins/store"
	"reins/tools/desktop"
	"reins/tools/picture"
	"reins/tools/seat"
)

const (
	// releaseWait lets the releases go first, and take the ring off the screen.
	releaseWait = 50 * time.Millisecond
	// captureWait is how long a desktop that does not answer stays open for its picture.
	captureWait = 200 * time.Millisecond
	// lateCaptureWait is how much longer the picture may take once the desktop has been given up.
	lateCaptureWait = 3 * time.Second
)

// stopPicture is the screen as a stop left it. The pixels are copied at once, beside the run's
// ending. They are encoded and logged only after that ending, which therefore never waits for them.
type stopPicture struct {
	// allowed stands for the grant of the screen, as a stop clears the grants.
	allowed  atomic.Bool
	captured chan struct{}
	frame    desktop.Frame // set before captured is closed; empty if there is none
}

// pictureAtStop has the screen captured if the run is stopped while it has its desktop.
func (r *run) pictureAtStop() {
	p := &r.stopPicture
	p.captured = make(chan struct{})
	p.allowed.Store(r.consent.Has(hitl.Screen))
	context.AfterFunc(r.control.Context(), func() {
		defer close(p.captured)
		_, stopped := journal.StoppedOutcome(r.control)
		session := r.workspace.Session()
		if stopped && session != nil && r.hasDesktop() && p.allowed.Load() {
			p.frame = captureAfterReleases(session)
		}
	})
}

func captureAfterReleases(session *seat.Session) (copied desktop.Frame) {
	ctx, cancel := context.WithTimeout(context.Background(), releaseWait)
	defer cancel()
	_, _ = control.Abandonable(ctx, func() (struct{}, error) { return struct{}{}, session.Gate().Settle(ctx) })
	screen := session.Desktop()
	// A desktop that fails leaves no picture, and the run's ending says what happened to it.
	_ = screen.Capture(screen.Bounds(), func(frame desktop.Frame) {
		copied = desktop.Frame{Area: frame.Area, Pix: slices.Clone(frame.Pix)}
	})
	return copied
}

// noteRevoked forgoes the picture if the run may no longer see the screen.
func (p *stopPicture) noteRevoked(scope hitl.Scope) {
	if scope == hitl.Screen {
		p.allowed.Store(false)
	}
}

// await reports whether the capture has ended within the limit, and before giveUp was closed.
func (p *stopPicture) await(limit time.Duration, giveUp <-chan struct{}) bool {
	select {
	case <-p.captured:
	case <-giveUp:
	case <-time.After(limit):
	}
	select {
	case <-p.captured:
		return true
	default:
		return false
	}
}

// leaveDesktop gives the desktop up, and then logs the picture of a stop.
func (r *run) leaveDesktop() {
	p := &r.stopPicture
	p.await(captureWait, nil)
	r.workspace.Close()
	if !p.await(lateCaptureWait, r.runner.closing) || p.frame.Area.Empty() || r.journal.Unsaved() != nil {
		return
	}
	taken := picture.Encode(p.frame, picture.Fit(p.frame.Area.Size()))
	p.frame = desktop.Frame{}
	err := r.runner.options.Store.AddStopScreen(r.taskID, r.number, store.Picture{MIME: taken.MIME, Data: taken.Data, Area: taken.Area})
	if err != nil {
		slog.Warn("the screen at a stop did not reach the log", "task", r.taskID, "error", err)
	}
}
