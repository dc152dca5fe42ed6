package agent

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"time"

	"reins/agent/planner"
	"reins/control"
	"reins/store"
	"reins/store/redact"
)

const (
	mostAttempts = 5
	firstBackOff = 500 * time.Millisecond
)

// askModel gets one reply, and tries again after a failure that may pass.
func (r *run) askModel(ctx context.Context) ([]planner.Call, error) {
	for attempt := 1; ; attempt++ {
		calls, err := r.reply(ctx)
		transient, passing := errors.AsType[*planner.Transient](err)
		switch {
		case !passing || ctx.Err() != nil:
			return calls, err
		case attempt == mostAttempts:
			return nil, fmt.Errorf("%w (tried %d times)", err, mostAttempts)
		}
		backOff := firstBackOff << (attempt - 1)
		wait := max(transient.After, backOff-rand.N(backOff/4)).Round(10 * time.Millisecond)
		r.note(store.ModelRetry, fmt.Sprintf("%v; trying again in %s", err, wait))
		if stop := control.Sleep(ctx, wait); stop != nil {
			return nil, fmt.Errorf("%w while waiting to retry after: %s", stop, err.Error())
		}
	}
}

// reply is one call to the model, on the chunk clock. Whatever arrived of it is logged.
func (r *run) reply(turnCtx context.Context) ([]planner.Call, error) {
	s := &replyStream{run: r, masked: r.secrets.all.Stream(), reply: store.Reply{N: r.replies + 1, Run: r.number, Status: store.StepRunning}}
	if err := r.record(func(log *store.Store, src store.Source) error { return log.StartReply(src, s.reply) }); err != nil {
		return nil, err
	}
	r.replies++
	r.lastReply = r.replies
	ctx, clock := control.StartClock(turnCtx, "chunk", r.config.Clocks.Chunk)
	defer clock.Stop()
	s.clock, s.turn, s.compaction = clock, turnCtx, r.config.Clocks.Compaction
	news, asked := r.takeNews(), r.planner
	calls, err := control.Abandonable(ctx, func() ([]planner.Call, error) { return asked.Next(ctx, news, s) })
	reply := s.close()
	reply.Status, r.closingWords = store.StepOK, reply.Text
	r.tokens += reply.Usage.Total() - reply.Usage.CacheReadTokens
	if err != nil && !errors.Is(err, planner.ErrGoOn) {
		reply.Status = failedAs(turnCtx, err)
		if turnCtx.Err() != nil {
			err = context.Cause(turnCtx)
		} else if ctx.Err() != nil {
			err = &planner.Transient{Err: fmt.Errorf("the model fell silent: %w", context.Cause(ctx))}
		}
	}
	if r.record(func(log *store.Store, src store.Source) error { return log.FinishReply(src, reply) }) != nil {
		r.journal.unsavedReply = &reply
	}
	return calls, err
}

// replyStream is a planner.Stream. It falls silent once closed, as an
// abandoned planner may go on calling it.
type replyStream struct {
	run        *run
	clock      *control.Clock
	turn       context.Context
	compaction time.Duration

	mu     sync.Mutex
	reply  store.Reply
	masked *redact.Stream
	text   strings.Builder // as it has been shown
	closed bool
}

func (s *replyStream) Alive() { s.clock.Reset() }

func (s *replyStream) Text(piece string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.closed {
		s.show(s.masked.Write(piece))
	}
}

func (s *replyStream) show(piece string) {
	if piece == "" {
		return
	}
	s.text.WriteString(piece)
	s.run.noteEvent(store.ReplyText, func(event *store.Event) { event.Text, event.Reply = piece, &s.reply })
}

func (s *replyStream) Note(text string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.closed {
		s.run.note(store.Notice, text)
	}
}

func (s *replyStream) Compacting() {
	control.Allow(s.turn, s.compaction)
	s.Note("summing up the history, to keep it short")
}

func (s *replyStream) Usage(usage store.Usage) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.reply.Usage = usage
}

func (s *replyStream) close() store.Reply {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closed = true
	s.show(s.masked.Close())
	reply := s.reply
	reply.Text = s.text.String()
	return reply
}
