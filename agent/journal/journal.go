// Package journal is one run's way into the log. It puts the run's records in
// order, whichever goroutine they come from, and keeps its secrets out of them.
package journal

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"

	"reins/control"
	"reins/store"
	"reins/tools/picture"
)

// Options say which run a journal is for.
type Options struct {
	Store   *store.Store
	Control *control.Run
	Secrets *Secrets
	TaskID  string
	Run     int
	// Steps and Replies count those of the task's earlier runs.
	Steps, Replies int
	// Status says how the run stands while it is live.
	Status func() store.Status
	// Spec returns the task's request as the log is to keep it, with the secrets that are known by now.
	Spec func() ([]byte, error)
}

// Journal is safe for any goroutine, but for the methods on steps and replies, which belong to the run's own.
type Journal struct {
	options Options
	begun   chan struct{}          // closed once the run is in the log, or could not be put there
	latest  atomic.Pointer[string] // the latest step, in words
	unsaved atomic.Pointer[store.Ending]

	mu        sync.Mutex
	announced bool // run_stopping has been sent
	closed    bool // nothing may follow run_finished

	// The rest belongs to the run's goroutine.
	steps, replies int
	tokens         int64
	// pending holds a result that the log would not take, to be offered again with the run's ending.
	pending  store.Ending
	pictures pictureCache
	scrubs   int
}

// New returns a journal whose records wait until Begin has been called.
func New(options Options) *Journal {
	return &Journal{options: options, begun: make(chan struct{}), steps: options.Steps, replies: options.Replies}
}

// Begin writes the record that creates the run.
func (j *Journal) Begin(create func(store.Source) error) error {
	defer close(j.begun)
	err := create(j.source())
	j.closed = err != nil
	return err
}

// Secrets returns those of the run.
func (j *Journal) Secrets() *Secrets { return j.options.Secrets }

func (j *Journal) source() store.Source {
	src := store.Source{TaskID: j.options.TaskID, Run: j.options.Run, Status: j.options.Status()}
	if outcome, stopped := StoppedOutcome(j.options.Control); stopped {
		src.Status = outcome.Status
	}
	return src
}

// record writes to the log. A failure ends the run, before its next action.
func (j *Journal) record(write func(*store.Store, store.Source) error) error {
	<-j.begun
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.closed {
		return context.Cause(j.options.Control.Context())
	}
	j.announceStopLocked()
	err := write(j.options.Store, j.source())
	if err != nil {
		j.options.Control.Stop(&control.Cause{Reason: control.LogFailed, Message: err.Error()})
	}
	return err
}

// Note records an event that has only a text. It needs no error, as a failure stops the run.
func (j *Journal) Note(kind store.EventType, text string) {
	j.NoteEvent(store.Event{Type: kind, Text: text})
}

// NoteEvent records an event, of which it fills in the task, the run and the status.
func (j *Journal) NoteEvent(event store.Event) { j.NoteIf(event, func() bool { return true }) }

// NoteIf makes a change, and records the event if that reports true. No other record comes between the two.
func (j *Journal) NoteIf(event store.Event, change func() bool) (changed bool) {
	_ = j.record(func(log *store.Store, _ store.Source) error {
		changed = change()
		if !changed {
			return nil
		}
		src := j.source()
		event.TaskID, event.Run, event.Status = src.TaskID, src.Run, src.Status
		masked := event.Masked(j.Secrets().Mask)
		if event.Type == store.Message {
			return log.AddMessage(masked)
		}
		return log.Note(masked)
	})
	return changed
}

// NoteAfterwards adds a notice to the task as it stands by now, which may be long after this run.
func (j *Journal) NoteAfterwards(text string) {
	task, err := j.options.Store.Task(context.Background(), j.options.TaskID)
	if err == nil {
		event := store.Source{TaskID: task.ID, Run: task.Run, Status: task.Status}.Event(store.Notice)
		event.Text = j.Secrets().Mask(text)
		err = j.options.Store.Note(event)
	}
	if err != nil {
		slog.Warn("a notice did not reach its task's log", "task", j.options.TaskID, "error", err)
	}
}

// AnnounceStop sends run_stopping, if the run has been stopped and that has not been said yet.
func (j *Journal) AnnounceStop() {
	<-j.begun
	j.mu.Lock()
	defer j.mu.Unlock()
	j.announceStopLocked()
}

// announceStopLocked comes before every record, so that run_stopping is ahead of all that a stop causes.
func (j *Journal) announceStopLocked() {
	outcome, stopped := StoppedOutcome(j.options.Control)
	if !stopped || j.announced || j.closed {
		return
	}
	j.announced = true
	event := j.source().Event(store.RunStopping)
	event.Reason, event.Text = outcome.Reason, j.Secrets().Mask(outcome.Detail)
	_ = j.options.Store.Note(event) // run_finished says the same, and is retried
}

// Steps returns the number of the task's last step.
func (j *Journal) Steps() int { return j.steps }

// Replies returns the number of the task's last reply.
func (j *Journal) Replies() int { return j.replies }

// Tokens counts those of this run, without the ones that were read from a cache.
func (j *Journal) Tokens() int64 { return j.tokens }

// LatestStep says what the run is doing, or did last.
func (j *Journal) LatestStep() string {
	if words := j.latest.Load(); words != nil {
		return j.Secrets().Mask(*words)
	}
	return ""
}

// StartStep numbers a step and stores it, with the screen as it is before it (or nil).
func (j *Journal) StartStep(step *store.Step, before *picture.Picture) error {
	step.N, step.Run, step.Cursor = j.steps+1, j.options.Run, step.Cursor.Masked(j.Secrets().Mask)
	j.latest.Store(new(fmt.Sprintf("%d. %s", step.N, step.Summary)))
	err := j.record(func(log *store.Store, src store.Source) error {
		return log.StartStep(src, step, j.pictures.stored(before))
	})
	if err == nil {
		j.steps++
	}
	return err
}

// MoveCursor stores a script's cursor in the middle of a step.
func (j *Journal) MoveCursor(cursor *store.Cursor) error {
	cursor = cursor.Masked(j.Secrets().Mask)
	return j.record(func(log *store.Store, src store.Source) error { return log.MoveCursor(src.TaskID, cursor) })
}

// FinishStep stores a step's result, with the picture that it returned (or nil).
func (j *Journal) FinishStep(step store.Step, returned *picture.Picture) {
	step.Cursor = step.Cursor.Masked(j.Secrets().Mask)
	err := j.record(func(log *store.Store, src store.Source) error {
		return log.FinishStep(src, step, j.pictures.stored(returned))
	})
	if err != nil {
		j.pending.Step = &step
	}
}

// StartReply stores that a model has been asked.
func (j *Journal) StartReply() (store.Reply, error) {
	reply := store.Reply{N: j.replies + 1, Run: j.options.Run, Status: store.StepRunning}
	err := j.record(func(log *store.Store, src store.Source) error { return log.StartReply(src, reply) })
	if err == nil {
		j.replies++
	}
	return reply, err
}

// FinishReply stores as much of a reply as has arrived.
func (j *Journal) FinishReply(reply store.Reply) {
	j.tokens += reply.Usage.Total() - reply.Usage.CacheReadTokens
	if j.record(func(log *store.Store, src store.Source) error { return log.FinishReply(src, reply) }) != nil {
		j.pending.Reply = &reply
	}
}

// Finish stores how the run ended, and reports whether the log took that. It can be called again until it has.
func (j *Journal) Finish(outcome store.Outcome, last *picture.Picture) bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.announceStopLocked()
	j.closed = true
	ending := j.pending
	ending.Outcome, ending.Picture = outcome, j.pictures.stored(last)
	if err := j.options.Store.FinishRun(j.source(), ending); err != nil {
		if j.unsaved.Swap(&ending) == nil {
			slog.Warn("a task's ending did not reach the log, and reins keeps trying", "task", j.options.TaskID, "error", err)
		}
		return false
	}
	return true
}

// Unsaved returns an ending that the log would not take, or nil.
func (j *Journal) Unsaved() *store.Ending { return j.unsaved.Load() }

// pictureCache gives the log the same picture for as long as the screen is the same, so that it is stored once.
type pictureCache struct {
	taken *picture.Picture
	last  *store.Picture
}

func (c *pictureCache) stored(taken *picture.Picture) *store.Picture {
	if taken == nil {
		return nil
	}
	if taken != c.taken {
		c.taken, c.last = taken, &store.Picture{MIME: taken.MIME, Data: taken.Data, Area: taken.Area}
	}
	return c.last
}
