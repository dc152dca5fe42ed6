package fleet

import (
	"context"
	"time"

	"reins/control"
	"reins/store"
)

const (
	// followGap gathers a busy fleet's many heartbeats into one report.
	followGap = 100 * time.Millisecond
	// followEvery is for what changes with no write, as when a worker falls silent.
	followEvery = time.Second
)

// Follow reports each task that this member may control whenever there is news of it, until ctx ends or report fails.
func (m *Member) Follow(ctx context.Context, report func(id string, status store.Status) error) {
	f := follower{viewer: m.Name, live: map[string]store.Outcome{}}
	for ctx.Err() == nil {
		changed := m.view.changed.wait()
		var news []Task
		_ = m.readView(ctx, 0, func(v *view) { news = f.news(v) }) // with no server there is none
		for _, task := range news {
			if report(task.ID, task.Status) != nil {
				return
			}
		}
		_ = control.Sleep(ctx, followGap)
		select {
		case <-changed:
		case <-time.After(followEvery):
		case <-ctx.Done():
		}
	}
}

// follower remembers what it has been told.
type follower struct {
	viewer   string
	revision uint64
	live     map[string]store.Outcome
}

// news returns the tasks that have been written about or stand otherwise. At first it leaves out those that ended long ago.
func (f *follower) news(v *view) (news []Task) {
	for id, revision := range v.lastWrites {
		before, wasLive := f.live[id]
		written := revision > f.revision
		if !written && !wasLive {
			continue
		}
		task, _ := v.task(id, f.viewer)
		delete(f.live, id)
		if task.Status.Live() {
			f.live[id] = task.Outcome
		}
		isOld := f.revision == 0 && time.Since(task.CreatedAt) > time.Minute && !task.Status.Live()
		if task.Yours && !isOld && (written || task.Outcome != before) {
			news = append(news, task)
		}
	}
	f.revision = v.revision
	return news
}
