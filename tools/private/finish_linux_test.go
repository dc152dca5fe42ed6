package private

import (
	"context"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"reins/control"
	"reins/tools/desktop"
)

func plain(id desktop.WindowID, title string) window {
	return window{Window: desktop.Window{ID: id, Title: title, PID: 7}, listens: true}
}

func showing(windows ...window) activity { return activity{windows: windows} }

func TestFinish(t *testing.T) {
	sheet, question := plain(1, "Sheet"), plain(2, "Save changes?")
	modal := question
	modal.dialog, modal.modal = true, true
	for name, c := range map[string]struct {
		// desktop says what goes on at a time, after that many requests to close.
		desktop        func(at time.Duration, requests int) activity
		requests       int
		left           string
		after, shortOf time.Duration
	}{
		"an empty desktop takes no time": {
			desktop: func(time.Duration, int) activity { return activity{} }, shortOf: time.Millisecond,
		},
		"a window is asked once its program is idle": {
			desktop: func(at time.Duration, requests int) activity {
				if requests > 0 {
					return activity{}
				}
				return activity{windows: []window{sheet}, busy: at < 4*time.Second}
			}, requests: 1, after: 4 * time.Second, shortOf: 5 * time.Second,
		},
		"a request that a long save dropped is sent again": {
			desktop: func(at time.Duration, requests int) activity {
				if requests > 1 {
					return activity{}
				}
				return activity{windows: []window{sheet}, busy: at < 40*time.Second}
			}, requests: 2, after: 40 * time.Second, shortOf: 41 * time.Second,
		},
		"a terminal is left alone while its program works": {
			desktop: func(at time.Duration, requests int) activity {
				if requests > 0 {
					return activity{}
				}
				return activity{windows: []window{sheet}, busy: at < 40*time.Second, terminalBusy: at < 40*time.Second}
			}, requests: 1, after: 40 * time.Second, shortOf: 41 * time.Second,
		},
		"an open question is not answered": {
			desktop: func(time.Duration, int) activity { return showing(modal, sheet) },
			left:    `"Save changes?", "Sheet" would not close`, shortOf: time.Second,
		},
		"nor is one that the request raised": {
			desktop: func(_ time.Duration, requests int) activity {
				return showing([]window{sheet, question}[:1+requests]...)
			}, requests: 1, left: `"Sheet", "Save changes?" would not close`, shortOf: time.Second,
		},
		"a window that ignores the request is named": {
			desktop:  func(time.Duration, int) activity { return showing(sheet) },
			requests: 1, left: `"Sheet" would not close`, after: patience, shortOf: patience + time.Second,
		},
		"so is a command that its terminal cut short": {
			desktop: func(_ time.Duration, requests int) activity {
				if requests > 0 {
					return activity{}
				}
				return activity{windows: []window{sheet}, jobs: []string{"vim"}}
			}, requests: 1, left: "vim had not finished", after: patience, shortOf: patience + time.Second,
		},
		"and a program that works for ever": {
			desktop: func(time.Duration, int) activity { return activity{windowless: []string{"yes"}, busy: true} },
			left:    "yes had not finished", after: finishLimit, shortOf: finishLimit + time.Second,
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var asked []desktop.WindowID
				began := time.Now()
				f := finisher{askToClose: func(_ context.Context, id desktop.WindowID) error { asked = append(asked, id); return nil }}
				f.look = func(context.Context) (activity, error) { return c.desktop(time.Since(began), len(asked)), nil }
				left, err := f.finish(newRun(t).Context())
				if err != nil || left.String() != c.left {
					t.Errorf("left %q, %v; want %q", left, err, c.left)
				}
				if len(asked) != c.requests || slices.Contains(asked, question.ID) {
					t.Errorf("asked %v to close, want the sheet %d times", asked, c.requests)
				}
				if took := time.Since(began); took < c.after || took >= c.shortOf {
					t.Errorf("took %s, want %s to %s", took, c.after, c.shortOf)
				}
			})
		})
	}
}

func TestAPauseHoldsTheRequestAndAStopPreventsIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		run := newRun(t)
		f := finisher{askToClose: func(context.Context, desktop.WindowID) error { t.Error("a window was asked to close"); return nil }}
		f.look = func(context.Context) (activity, error) { return showing(plain(1, "Sheet")), nil }
		time.AfterFunc(100*time.Millisecond, func() { run.Pause() })
		time.AfterFunc(time.Hour, func() { run.Stop(control.StoppedBy("the test")) })
		began := time.Now()
		if _, err := f.finish(run.Context()); err == nil || time.Since(began) != time.Hour {
			t.Errorf("ended after %s with %v, want the stop after an hour", time.Since(began), err)
		}
	})
}

func newRun(t *testing.T) *control.Run {
	run, err := new(control.Registry).Register()
	if err != nil {
		t.Fatal(err)
	}
	return run
}
