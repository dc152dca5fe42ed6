package fleet

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"reins/store"
)

// summaryOf returns a task in the log's form, with what the fleet's own records say of it.
func summaryOf(task Task) store.Task {
	return store.Task{ID: task.ID, Title: task.Title, Outcome: task.Outcome, Run: task.Turn, On: cmp.Or(task.Worker, task.On), CreatedAt: task.CreatedAt}
}

// Sent lists the tasks that this member has queued, newest first. It does not wait for a server that is out of reach.
func (m *Member) Sent(ctx context.Context) (sent []store.Task) {
	list := func(v *view) {
		for _, task := range v.newestFirst(func(owner string) bool { return owner == m.Name }) {
			sent = append(sent, summaryOf(v.withText(task)))
		}
	}
	if m.checkConnected() != nil || m.readView(ctx, 0, list) != nil {
		m.view.readNow(list)
	}
	return sent
}

// Detail returns a task, with its steps unless brief is set, as far as its worker will tell this member.
func (m *Member) Detail(ctx context.Context, id string, brief bool) (detail store.TaskDetail, err error) {
	task, err := m.Task(ctx, id)
	if err != nil {
		return detail, err
	}
	summary := summaryOf(task)
	detail = store.TaskDetail{Task: summary, Runs: []store.Run{{N: task.Turn, Outcome: task.Outcome}}, Replies: []store.Reply{}, Steps: []store.Step{}}
	if task.Yours && task.LogHolder() != "" {
		told, err := m.askAtLength(ctx, task.LogHolder(), order{Do: doShow, turn: latestTurn(task), Brief: brief})
		if err != nil {
			detail.Runs[0].Detail = strings.TrimSpace(fmt.Sprintf("%s (its steps are not shown: %v)", task.Detail, err))
		} else if told.Task != nil {
			detail = *told.Task
		}
	}
	detail.Outcome, detail.Run, detail.On = summary.Outcome, summary.Run, summary.On
	return detail, nil
}
