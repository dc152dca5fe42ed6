package browser

import (
	"context"
	_ "embed"
	"errors"
	"time"

	"github.com/chromedp/cdproto/runtime"

	"reins/control"
	"reins/tools/browser/devtools"
)

//go:embed activity.js
var activityScript string

// How long a page may be busy in each way before its result is told as it stands. Loading has requestWait.
const (
	timersWait = 1500 * time.Millisecond
	movingWait = 500 * time.Millisecond
)

const frameDrawWait = time.Second

var errNoFrame = errors.New("no frame was drawn")

// scripts is what activity.js says of a page's scripts.
type scripts struct {
	Timers bool `json:"timers"`
	Moving bool `json:"moving"`
	// Complaint is the browser's reason for not sending a form.
	Complaint string `json:"complaint"`
}

// nextFrame waits for the renderer to draw, and tells what its scripts were doing meanwhile.
func (r *renderer) nextFrame(ctx context.Context) (busy scripts, err error) {
	// A frame that may run no scripts never answers.
	patience, cancel := context.WithTimeoutCause(ctx, frameDrawWait, errNoFrame)
	defer cancel()
	answer, err := ask(patience, r, runtime.Evaluate, runtime.EvaluateParams{
		Expression: `window[Symbol.for("reins.busy")]()`, AwaitPromise: new(true), ReturnByValue: new(true),
	})
	if errors.Is(err, errNoFrame) {
		return busy, nil
	}
	if errors.As(err, new(*devtools.Refusal)) {
		return scripts{Moving: true}, nil // one document is taking another's place
	}
	if err == nil && answer.ExceptionDetails == nil {
		_ = decode(answer.Result, &busy) // a page may have put anything there
	}
	return busy, err
}

// settle waits for the page's answer to the step: for what it has begun to load, for its short timers, and for it to stand still.
// It follows a tab that opens or closes meanwhile, and stops at a dialog.
func (s *step) settle(ctx context.Context) error {
	parsed, loaded := time.Now(), time.Now()
	for {
		if err := s.followTab(); err != nil {
			return err
		}
		if err := s.tab.dialogs.asking(); err != nil {
			return err
		}
		before := s.tab.activity.since(s.began)
		if before.parsing {
			parsed = time.Now()
		}
		if (before.parsing || before.loading) && time.Since(parsed) < requestWait {
			if err := control.Wait(ctx, eventPoll); err != nil {
				return err
			}
			loaded = time.Now()
			continue
		}
		busy, err := s.scriptsAtNextFrame(ctx)
		if err != nil {
			return err
		}
		after := s.tab.activity.since(s.began)
		front, _, _, _ := s.chrome.tabs.front() // followTab tells if there is none
		loading := after.loading && time.Since(parsed) < requestWait
		working := busy.Timers && time.Since(loaded) < timersWait || busy.Moving && time.Since(loaded) < movingWait
		if front != s.tab || after.parsing || loading || working {
			continue
		}
		if after.loading || after.overdue {
			s.chrome.notices.add("The page is still loading.")
		}
		return nil
	}
}

// scriptsAtNextFrame asks the tab's own renderer, and that of the frame in which the step acted.
func (s *step) scriptsAtNextFrame(ctx context.Context) (busy scripts, err error) {
	renderers := []*renderer{s.tab.top}
	if s.actedIn != nil && s.actedIn != s.tab.top && s.actedIn.tab == s.tab {
		renderers = append(renderers, s.actedIn)
	}
	for _, r := range renderers {
		one, err := r.nextFrame(ctx)
		if err != nil && !errors.Is(err, errGone) {
			return busy, err
		}
		if one.Complaint != "" {
			s.chrome.notices.add("The browser did not send the form: %s", quote(one.Complaint))
		}
		busy = scripts{Timers: busy.Timers || one.Timers, Moving: busy.Moving || one.Moving}
	}
	return busy, nil
}
