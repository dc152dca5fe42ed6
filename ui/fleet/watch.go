package fleet

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"reins/control"
)

// watchPatience is how long a watch may fail before the task that needs it is ended.
const watchPatience = 2 * leaseLength

var errWatchEnded = errors.New("the server ended the watch")

// watch follows one pattern of the bucket's keys. It takes only one, as nats-server 2.9 gives a consumer a single filter.
type watch struct {
	activity, pattern string
	// handle gets each entry, and nil after those that were there already.
	handle func(jetstream.KeyValueEntry)
	// failed, if not nil, is told of each failure once there have been nothing else for watchPatience.
	failed func(error)
}

// follow runs a watch, and begins it again after each loss, until ctx ends.
func (m *Member) follow(ctx context.Context, w watch) {
	for workedAt := time.Now(); ctx.Err() == nil; _ = control.Sleep(ctx, retryGap) {
		loaded, err := m.followOnce(ctx, w)
		if loaded || ctx.Err() != nil {
			workedAt = time.Now()
			continue
		}
		err = m.note(w.activity, err)
		if w.failed != nil && time.Since(workedAt) >= watchPatience {
			w.failed(err)
		}
	}
}

// followOnce returns at the end of one watch. If that never got as far as the present, err says why.
func (m *Member) followOnce(ctx context.Context, w watch) (loaded bool, err error) {
	reconnected := m.reconnected.wait()
	ctx, end := context.WithCancelCause(ctx)
	defer end(nil)
	// The library would take a dozen seconds to notice that the server has restarted.
	go func() {
		select {
		case <-reconnected:
			end(nil)
		case <-ctx.Done():
		}
	}()
	late := time.AfterFunc(callLimit, func() { end(context.DeadlineExceeded) })
	defer late.Stop()
	watcher, err := m.bucket.Watch(ctx, w.pattern, jetstream.IgnoreDeletes())
	if err == nil {
		err = errWatchEnded
		late.Reset(watchPatience)
		for entry := range watcher.Updates() {
			if entry == nil {
				loaded = true
				late.Stop()
				_ = m.note(w.activity, nil)
			} else if !loaded {
				late.Reset(watchPatience)
			}
			w.handle(entry)
		}
	}
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return loaded, err
}

// followAll follows several patterns, and hands on only real entries. The channel
// is closed once every watch has delivered what was there already, or one has failed.
func (m *Member) followAll(ctx context.Context, w watch, patterns ...string) <-chan struct{} {
	settled := make(chan struct{})
	settle := sync.OnceFunc(func() { close(settled) })
	var loadedCount atomic.Int32
	for _, pattern := range patterns {
		loaded := sync.OnceFunc(func() {
			if int(loadedCount.Add(1)) == len(patterns) {
				settle()
			}
		})
		go m.follow(ctx, watch{activity: w.activity, pattern: pattern,
			handle: func(entry jetstream.KeyValueEntry) {
				if entry == nil {
					loaded()
				} else {
					w.handle(entry)
				}
			},
			failed: func(err error) {
				w.failed(err)
				settle()
			},
		})
	}
	return settled
}
