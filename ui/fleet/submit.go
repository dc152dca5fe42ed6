package fleet

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"reins/agent"
)

func invalid(err error) error { return &agent.Refusal{Kind: agent.Invalid, Err: err} }

// Submit queues a task for a worker, a label or any, and returns its ID.
func (m *Member) Submit(ctx context.Context, request agent.Request) (string, error) {
	stopsBefore := m.outbox.stopCount()
	target := strings.ToLower(request.On)
	if err := checkName("a worker or a label", target); err != nil && target != Any {
		return "", invalid(err)
	}
	title, err := m.Runner.TitleOf(request)
	if err != nil {
		return "", err
	}
	first := job{turn: turn{ID: m.Name + "_" + strings.ToLower(rand.Text()[:9]), Turn: 1}, content: content{Request: &request}}
	return first.ID, m.queue(ctx, first, queued{storedText: storedText{taskText: taskText{Title: title}}, On: target}, stopsBefore)
}

// Continue corrects a live task, or queues its next turn for the worker that has its history.
func (m *Member) Continue(ctx context.Context, id string, followUp agent.FollowUp) error {
	stopsBefore := m.outbox.stopCount()
	task, err := m.controllableTask(ctx, id)
	switch {
	case err != nil:
		return err
	case task.Status.Live():
		return m.sendOrder(ctx, task, order{Do: doSay, Text: followUp.Text})
	case task.Worker == "" && task.Turn == 1:
		return &agent.Refusal{Kind: agent.NotNow, Err: errors.New("no worker ever began the task: start it again")}
	}
	return m.queue(ctx, job{turn: turn{ID: id, Turn: task.Turn + 1}, content: content{FollowUp: &followUp}}, queued{On: cmp.Or(task.Worker, task.On)}, stopsBefore)
}

// queue lists a job before it can run, so that none runs which nobody could find and stop.
func (m *Member) queue(ctx context.Context, j job, notice queued, stopsBefore int) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*callLimit)
	defer cancel()
	j, notice, err := m.sealJob(ctx, j, notice)
	if err != nil {
		return err
	}
	data, err := json.Marshal(j)
	if err != nil {
		return err
	}
	if limit := m.conn.MaxPayload(); int64(len(data)) > limit-512 {
		return invalid(fmt.Errorf("the task has %d bytes, and the fleet's server takes %d: raise its max_payload", len(data), limit))
	}
	finish, err := m.outbox.admit(ctx, stopsBefore)
	if err != nil {
		return err
	}
	defer finish()
	list := func() (uint64, error) {
		value, _ := json.Marshal(notice) // plain data cannot fail
		return m.bucket.Put(ctx, join("task", m.Name, j.key()), value)
	}
	revision, err := list()
	if err != nil {
		return m.unreachable(err)
	}
	stored, err := m.js.Publish(ctx, join("reins.task", m.Name, notice.On), data, jetstream.WithMsgID(j.key()))
	if err != nil {
		// It may be in the stream all the same.
		go func() {
			_ = m.retry(m.ctx, storingStop, func(ctx context.Context) error { _, err := m.writeStopFlag(ctx, stopFlag(m.Name, j.turn)); return err })
		}()
		return m.unreachable(err)
	}
	_ = m.conn.Publish(join("reins.queued", m.Name), []byte(notice.On)) // workers also look by themselves
	notice.Sequence = stored.Sequence
	if again, err := list(); err == nil { // without it, the task only seems to wait after a stop-all
		revision = again
	}
	_ = m.readView(ctx, revision, func(*view) {}) // so that it can be asked for at once
	return nil
}

func (m *Member) unreachable(err error) error {
	if denial := m.conn.LastError(); errors.Is(denial, nats.ErrPermissionViolation) {
		err = denial
	}
	return &agent.Refusal{Kind: agent.NotNow, Err: fmt.Errorf("the fleet's server did not take it: %w", err)}
}
