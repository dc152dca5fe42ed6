package fleet

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"reins/agent"
	"reins/control"
	"reins/hitl"
	"reins/store"
	"reins/ui/fleet/fleetinfo"
)

// confirmWait is how long a stop waits for a worker to confirm it.
const confirmWait = 600 * time.Millisecond

func notYours(caller, id string) error {
	return fmt.Errorf("task %s is not %s's: %w", id, caller, fleetinfo.ErrNotYours)
}

// Task returns a task's latest turn.
func (m *Member) Task(ctx context.Context, id string) (Task, error) { return m.taskAsOf(ctx, id, 0) }

func (m *Member) taskAsOf(ctx context.Context, id string, revision uint64) (task Task, err error) {
	found := false
	err = m.readView(ctx, revision, func(v *view) {
		task, found = v.task(id, m.Name)
		if found {
			task = v.withText(task)
		}
	})
	if err == nil && !found {
		err = fmt.Errorf("task %q %w: `reins fleet` lists the fleet's tasks", id, store.ErrNotFound)
	}
	return task, err
}

// controllableTask returns a task only if this member may control it. The worker checks that again.
func (m *Member) controllableTask(ctx context.Context, id string) (Task, error) {
	task, err := m.Task(ctx, id)
	if err == nil && !task.Yours {
		err = notYours(m.Name, id)
	}
	return task, err
}

func (m *Member) ask(ctx context.Context, worker string, o order) (told answer, err error) {
	ctx, cancel := context.WithTimeout(ctx, callLimit)
	defer cancel()
	data, _ := json.Marshal(o) // plain data cannot fail
	reply, err := m.conn.RequestWithContext(ctx, join("reins.ask", m.Name, worker), data)
	if err != nil {
		return told, fmt.Errorf("the worker %s does not answer: %w", worker, err)
	}
	return decodeAnswer(reply.Data)
}

func (m *Member) sendOrder(ctx context.Context, task Task, o order) (err error) {
	o.turn = latestTurn(task)
	if task.Worker == "" || !task.Status.Live() {
		err = fmt.Errorf("task %s is not running (%s)", task.ID, task.Status)
	} else {
		_, err = m.ask(ctx, task.Worker, o)
	}
	if err != nil {
		return &agent.Refusal{Kind: agent.NotNow, Err: err}
	}
	return nil
}

// Pause holds a task, or lets it go on.
func (m *Member) Pause(ctx context.Context, id string, paused bool) error {
	task, err := m.controllableTask(ctx, id)
	if err != nil {
		return err
	}
	if paused {
		return m.sendOrder(ctx, task, order{Do: doPause})
	}
	return m.sendOrder(ctx, task, order{Do: doResume})
}

// Approvals lists the requests on other workers that this member may answer.
func (m *Member) Approvals(ctx context.Context) (requests []hitl.Request) {
	if m.checkConnected() != nil {
		return nil
	}
	_ = m.readView(ctx, 0, func(v *view) { // with no server there are none
		for name, w := range v.workers {
			if name == m.Name || w.Run == nil {
				continue
			}
			task, _ := v.task(w.Run.ID, m.Name)
			if !task.Yours || task.Worker != name {
				continue
			}
			if approval := v.withText(task).Approval; approval != nil {
				request := *approval
				request.Worker, request.Picture = task.Worker, v.latestText(latestTurn(task)).Picture
				requests = append(requests, request)
			}
		}
	})
	slices.SortFunc(requests, func(a, b hitl.Request) int { return a.AskedAt.Compare(b.AskedAt) })
	return requests
}

// Answer settles one of them.
func (m *Member) Answer(ctx context.Context, id string, decision hitl.Decision) error {
	for _, request := range m.Approvals(ctx) {
		if request.ID != id {
			continue
		}
		task, err := m.controllableTask(ctx, request.TaskID)
		if err != nil {
			return err
		}
		err = m.sendOrder(ctx, task, order{Do: doAnswer, Approval: id, Decision: decision})
		if err == nil && decision != hitl.Deny {
			m.Runner.ApprovedElsewhere(request.TaskID)
		}
		return err
	}
	return hitl.ErrNotPending
}

func stopFlag(caller string, t turn) string { return join("stop", caller, t.key()) }

// writeStopFlag stores a stop on the server. A flag is never rewritten, so that no watch can miss it.
func (m *Member) writeStopFlag(ctx context.Context, key string) (revision uint64, err error) {
	revision, err = m.bucket.Create(ctx, key, []byte(stopValue))
	if errors.Is(err, jetstream.ErrKeyExists) {
		return 0, nil
	}
	return revision, err
}

// Stop stops a task's latest turn. Once it has returned with nothing unconfirmed, that turn sends no more input, and never starts.
func (m *Member) Stop(ctx context.Context, id string) (report control.Report, err error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), confirmWait)
	defer cancel()
	task, err := m.controllableTask(ctx, id)
	if err != nil || !task.Status.Live() && task.Reason != WorkerLost {
		return report, err
	}
	type flagged struct {
		revision uint64
		err      error
	}
	durable := make(chan flagged, 1)
	go func() {
		revision, err := m.writeStopFlag(ctx, stopFlag(m.Name, latestTurn(task)))
		durable <- flagged{revision, err}
	}()
	if task.Worker == "" {
		// A claim that the flag came too late for is now in view.
		written := <-durable
		if written.err != nil {
			return report, m.unreachable(written.err)
		}
		now, err := m.taskAsOf(ctx, id, written.revision)
		task.Worker = now.Worker
		if err != nil || task.Worker == "" {
			return control.Report{Stopped: 1}, err
		}
	} else {
		defer func() { <-durable }() // for a worker that the message does not reach
	}
	told, silent := m.ask(ctx, task.Worker, order{Do: doStop, turn: latestTurn(task)})
	if silent != nil || told.Frozen {
		report.Unconfirmed = []string{task.Worker}
	}
	report.Stopped = told.Stopped
	return report, nil
}

// StopAll stops every run and queued task that this member may control, and none that is queued later.
func (m *Member) StopAll(ctx context.Context) (report control.Report, err error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), callLimit)
	defer cancel()
	if err := m.ready(ctx); err != nil {
		return report, err
	}
	upTo, err := m.lastInStream(ctx)
	if err != nil {
		return report, m.unreachable(err)
	}
	inbox, replies := m.conn.NewInbox(), make(chan *nats.Msg, 1<<14)
	listening, err := m.conn.ChanSubscribe(inbox, replies)
	if err != nil {
		return report, m.unreachable(err)
	}
	defer func() { _ = listening.Unsubscribe() }() // it ends with the connection too
	data, _ := json.Marshal(order{Do: doStopAll, Sequence: upTo})
	_ = m.conn.PublishRequest(join("reins.ask", m.Name, all), inbox, data) // then nobody confirms

	// Workers keep the order in memory, so the flag can wait for the count.
	awaited := map[string]bool{}
	counting, counted := context.WithTimeout(ctx, callLimit/2)
	defer counted()
	viewErr := m.readView(counting, 0, func(v *view) { report.Stopped = v.expectConfirmations(m.Name, awaited) })
	if _, err := m.writeStopFlag(ctx, bulkStop{caller: m.Name}.flag(upTo)); err != nil || viewErr != nil {
		return report, m.unreachable(cmp.Or(err, viewErr))
	}
	for late := time.After(confirmWait); len(awaited) > 0; {
		select {
		case reply := <-replies:
			var told answer
			_ = json.Unmarshal(reply.Data, &told) // a malformed answer confirms nothing
			report.Stopped += told.Stopped
			if !told.Frozen {
				delete(awaited, told.Worker)
			}
		case <-late:
			report.Unconfirmed = slices.Sorted(maps.Keys(awaited))
			return report, nil
		}
	}
	return report, nil
}

func (m *Member) lastInStream(ctx context.Context) (uint64, error) { return m.lastIn(ctx, streamName) }

// lastIn returns a stream's last sequence number.
func (m *Member) lastIn(ctx context.Context, name string) (uint64, error) {
	if err := m.ready(ctx); err != nil {
		return 0, err
	}
	// A fresh handle, as the library's own is not for two callers at once.
	stream, err := m.js.Stream(ctx, name)
	if err != nil {
		return 0, err
	}
	return stream.CachedInfo().State.LastSeq, nil
}

// expectConfirmations notes the workers that are to confirm a stop-all, and counts the queued tasks that it is the first to stop.
func (v *view) expectConfirmations(caller string, awaited map[string]bool) (queued int) {
	for name, w := range v.workers {
		if w.alive() || w.fellSilentInRun() {
			awaited[name] = true
		}
	}
	for id := range v.tasks {
		if task, _ := v.task(id, caller); task.Yours && task.Worker == "" && task.Status.Live() {
			queued++
		}
	}
	return queued
}
