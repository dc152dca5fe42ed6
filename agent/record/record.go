// Package record turns the person's own work into a script. A session listens to the input and looks at the screen, and
// keeps both in a timeline. At the finish, plain functions of that timeline group the events into gestures, leave out
// what is no part of the chore, work out each text and whether it is a password, and hand the actions to package export,
// which finds their anchors and checks. Nothing of a recording is written to a disk or a log.
package record

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"sync"
	"time"

	"reins/control"
	"reins/tools"
	"reins/tools/desktop"
)

// The limits of one recording. At each it finishes by itself.
const (
	Limit     = 30 * time.Minute
	maxEvents = 50_000
	maxBytes  = 512 << 20
)

// reviewLimit is how long a finished recording is kept for the person to save it.
const reviewLimit = time.Hour

// The reasons for which a recording ends.
var (
	// ErrLocked is the problem of a desktop whose screen is locked.
	ErrLocked    = errors.New("the screen was locked")
	errTooLong   = fmt.Errorf("it reached the limit of %.0f minutes", Limit.Minutes())
	errTooLarge  = fmt.Errorf("it reached the limit of %d events or %d MiB of pictures", maxEvents, maxBytes>>20)
	errDesktop   = errors.New("the connection to the desktop was lost")
	errDiscarded = &control.Cause{Reason: control.UserStop, Message: "it was discarded"}
)

// ErrState marks a request that does not fit the state of the recording.
var ErrState = errors.New("there is no recording")

// Desk is a desktop on which the person works.
type Desk struct {
	Desktop desktop.Desktop
	Access  desktop.Accessibility
	// Private says that the person's input comes through reins, from the dashboard.
	Private bool
	// Problem says why the desktop cannot be recorded at the moment, if it cannot. It must be quick.
	Problem func() error
	// Command is the process of the command that asks for the recording, or 0. Work in its terminal is not recorded.
	Command int
}

// Check refuses a desktop that cannot be recorded.
func (d Desk) Check() error {
	if _, can := d.Desktop.(desktop.Tappable); !can {
		return errors.New("reins can record only on X11, and on a private desktop that you have taken over in the dashboard")
	}
	return d.Problem()
}

// Request asks for a recording.
type Request struct {
	// Task names the one whose private desktop is to be recorded. Without it, the person's own is.
	Task string `json:"task,omitempty"`
	// Attached keeps the request open, and discards the recording when that ends.
	Attached bool `json:"attached,omitempty"`
	// PID is the process of the command that sends the request.
	PID int `json:"pid,omitempty"`
}

// State is how far a recording has got.
type State string

// The states.
const (
	None      State = "none"
	Recording State = "recording"
	InReview  State = "review"
	// Ended is that of a recording of which nothing is left.
	Ended State = "ended"
)

// Status is the latest recording, as the API tells of it.
type Status struct {
	ID       string    `json:"id,omitempty"`
	State    State     `json:"state"`
	Task     string    `json:"task,omitempty"`
	Attached bool      `json:"attached,omitempty"`
	Started  time.Time `json:"started,omitzero"`
	LimitS   int       `json:"limit_s"`
	// Actions counts the presses of keys and buttons so far.
	Actions int `json:"actions"`
	// Reason says why it ended, unless the person finished it.
	Reason string `json:"reason,omitempty"`
	// Problem says why the person's desktop cannot be recorded now, if it cannot.
	Problem string `json:"problem,omitempty"`

	// The rest is the review.

	Steps    []string `json:"steps,omitempty"`
	Typed    []Typed  `json:"typed,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
}

// Options are what a Recorder needs from the daemon.
type Options struct {
	// Registry lets every stop of everything end a recording too.
	Registry *control.Registry
	// Env returns what tesseract is run with.
	Env func() *tools.Env
	// StopChord names the one that the mark tells of, or returns "".
	StopChord func() string
	// Changed is called at each change of state.
	Changed func()
}

// Recorder holds the one recording that there can be at a time.
type Recorder struct {
	options  Options
	starting sync.Mutex

	mu      sync.Mutex
	current *recording // nil before the first
}

// recording is guarded by its Recorder's lock.
type recording struct {
	status  Status
	run     *control.Run
	session *session // nil once it has ended
	review  *review  // nil unless it is in review
	// finish takes the first reason to finish, which is nil for the person's wish.
	finish chan error
	// over is closed when it is in review, or has ended.
	over chan struct{}
}

// New returns a recorder with no recording.
func New(options Options) *Recorder { return &Recorder{options: options} }

// Start begins to record a desktop. It returns once the mark is on the screen.
func (r *Recorder) Start(desk Desk, request Request) (Status, error) {
	r.starting.Lock()
	defer r.starting.Unlock()
	switch state := r.Status().State; state {
	case Recording:
		return Status{}, errors.New("a recording is under way already: finish that one first")
	case InReview:
		return Status{}, errors.New("a recording waits for its review: save or discard that one first, in the dashboard or where it was started")
	default:
	}
	if err := desk.Check(); err != nil {
		return Status{}, err
	}
	run, err := r.options.Registry.Register()
	if err != nil {
		return Status{}, err
	}
	now := &recording{
		status: Status{ID: rand.Text(), State: Recording, Task: request.Task, Attached: request.Attached, Started: time.Now()},
		run:    run, finish: make(chan error, 1), over: make(chan struct{}),
	}
	label := "reins is recording"
	if chord := r.options.StopChord(); chord != "" {
		label += " - " + chord + " discards it"
	}
	env := r.options.Env()
	now.session, err = startSession(run.Context(), desk, env, label, now.askToFinish)
	if err != nil {
		env.Resources.Close()
		_ = r.options.Registry.Finish(run) // err has the cause of a stop too
		return Status{}, fmt.Errorf("the recording could not start: %w", err)
	}
	r.mu.Lock()
	r.current = now
	r.mu.Unlock()
	go r.supervise(now, now.session, env)
	r.options.Changed()
	return r.Status(), nil
}

func (r *recording) askToFinish(reason error) {
	select {
	case r.finish <- reason:
	default:
	}
}

// supervise waits for the recording's end, and makes its review.
func (r *Recorder) supervise(now *recording, s *session, env *tools.Env) {
	defer env.Resources.Close()
	ctx := now.run.Context()
	var reason error
	select {
	case reason = <-now.finish:
	case <-time.After(Limit):
		reason = errTooLong
	case <-s.tap.Gone():
		reason = errDesktop
	case <-ctx.Done():
	}
	var made *review
	if ctx.Err() == nil {
		made = newReview(ctx, env, s.finish(ctx), reason)
	} else {
		s.close()
	}
	stopped := r.options.Registry.Finish(now.run)
	r.mu.Lock()
	now.status.Actions, now.session = s.countPresses(), nil
	if stopped != nil {
		now.status.State, now.status.Reason = Ended, stopped.Message
	} else {
		now.status.State, now.review = InReview, made
		time.AfterFunc(reviewLimit, func() { r.Discard(now.status.ID) })
	}
	if reason != nil && stopped == nil {
		now.status.Reason = reason.Error()
	}
	r.mu.Unlock()
	close(now.over)
	r.options.Changed()
}

// Status tells of the latest recording.
func (r *Recorder) Status() Status {
	r.mu.Lock()
	defer r.mu.Unlock()
	status := Status{State: None}
	if now := r.current; now != nil {
		status = now.status
		if now.session != nil {
			status.Actions = now.session.countPresses()
		}
		if now.review != nil {
			status.Steps, status.Typed, status.Warnings = now.review.summary()
		}
	}
	status.LimitS = int(Limit.Seconds())
	return status
}

func (r *Recorder) latest() *recording {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.current
}

// Finish ends the recording, and waits for its review.
func (r *Recorder) Finish(ctx context.Context) (Status, error) {
	now := r.latest()
	if now == nil {
		return Status{}, fmt.Errorf("%w to finish", ErrState)
	}
	now.askToFinish(nil)
	select {
	case <-now.over:
	case <-ctx.Done():
		return Status{}, context.Cause(ctx)
	}
	status := r.Status()
	if status.State == Ended {
		return status, fmt.Errorf("%w to finish: %s", ErrState, status.Reason)
	}
	return status, nil
}

// TrayUsed says that the person's last clicks were for reins's tray menu.
func (r *Recorder) TrayUsed() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.current != nil && r.current.session != nil {
		r.current.session.add(event{Tapped: desktop.Tapped{Kind: trayUsed}})
	}
}

// Script returns the script of the recording that is in review.
func (r *Recorder) Script(choices Choices) ([]byte, error) {
	var made *review
	r.mu.Lock()
	if r.current != nil {
		made = r.current.review
	}
	r.mu.Unlock()
	if made == nil {
		return nil, fmt.Errorf("%w in review", ErrState)
	}
	choices.Name = cmp.Or(choices.Name, "Recording")
	return made.script(choices)
}

// Discard ends a recording, or forgets its review. An ID that is not "" must be the latest recording's.
func (r *Recorder) Discard(id string) {
	now := r.latest()
	if now == nil || id != "" && id != now.status.ID {
		return
	}
	now.run.Stop(errDiscarded)
	<-now.over
	r.mu.Lock()
	inReview := now.review != nil
	if inReview {
		now.review, now.status.State, now.status.Reason = nil, Ended, errDiscarded.Message
	}
	r.mu.Unlock()
	if inReview {
		r.options.Changed()
	}
}
