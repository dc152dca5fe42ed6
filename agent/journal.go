package agent

import (
	"context"
	"sync"

	"reins/control"
	"reins/store"
	"reins/tools/picture"
)

// journal puts one run's records in order, whichever goroutine they come from.
type journal struct {
	mu        sync.Mutex
	announced bool // run_stopping has been sent
	closed    bool // nothing may follow run_finished

	// The rest belongs to the run's goroutine.
	unsavedStep  *store.Step
	unsavedReply *store.Reply
	screen       *picture.Picture // the last full screenshot that the planner got
	lastTaken    *picture.Picture
	lastStored   *store.Picture
}

func (r *run) source() store.Source {
	src := store.Source{TaskID: r.taskID, Run: r.number, Status: r.liveStatus()}
	if outcome, stopped := r.stoppedOutcome(); stopped {
		src.Status = outcome.Status
	}
	return src
}

// record writes to the log. A failure ends the run, before its next action.
func (r *run) record(write func(*store.Store, store.Source) error) error {
	r.journal.mu.Lock()
	defer r.journal.mu.Unlock()
	if r.journal.closed {
		return context.Cause(r.control.Context())
	}
	r.announceLocked()
	err := write(r.runner.options.Store, r.source())
	if err != nil {
		r.control.Stop(&control.Cause{Reason: control.LogFailed, Message: err.Error()})
	}
	return err
}

// noteEvent records an event. It needs no error, as a failure stops the run.
func (r *run) noteEvent(kind store.EventType, fill func(*store.Event)) {
	_ = r.record(func(log *store.Store, src store.Source) error {
		event := src.Event(kind)
		fill(&event)
		return log.Note(event.Masked(r.mask))
	})
}

func (r *run) note(kind store.EventType, text string) {
	r.noteEvent(kind, func(event *store.Event) { event.Text = text })
}

func (r *run) announceStopping() {
	r.journal.mu.Lock()
	defer r.journal.mu.Unlock()
	r.announceLocked()
}

// announceLocked sends run_stopping, once, ahead of all that a stop causes.
func (r *run) announceLocked() {
	outcome, stopped := r.stoppedOutcome()
	if !stopped || r.journal.announced || r.journal.closed {
		return
	}
	r.journal.announced = true
	event := r.source().Event(store.RunStopping)
	event.Reason, event.Text = outcome.Reason, r.mask(outcome.Detail)
	_ = r.runner.options.Store.Note(event) // run_finished says the same, and is retried
}

// stored returns the log's form of a picture: the same one for as long as the screen is.
func (j *journal) stored(taken *picture.Picture) *store.Picture {
	if taken == nil {
		return nil
	}
	if taken != j.lastTaken {
		j.lastTaken, j.lastStored = taken, &store.Picture{MIME: taken.MIME, Data: taken.Data, Area: taken.Area}
	}
	return j.lastStored
}
