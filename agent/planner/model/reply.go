package model

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"time"

	"reins/agent/journal"
	"reins/agent/planner"
	"reins/control"
	"reins/store"
	"reins/store/redact"
)

const (
	maxAttempts  = 5
	firstBackOff = 500 * time.Millisecond
)

// ask gets one reply, and tries again after a failure that may pass.
func (p *Planner) ask(ctx context.Context) (calls []planner.Call, text string, err error) {
	for attempt := 1; ; attempt++ {
		calls, text, err = p.askOnce(ctx)
		transient, mayPass := errors.AsType[*planner.Transient](err)
		switch {
		case !mayPass || ctx.Err() != nil:
			return calls, text, err
		case attempt == maxAttempts:
			return nil, "", fmt.Errorf("%w (tried %d times)", err, maxAttempts)
		}
		backOff := firstBackOff << (attempt - 1)
		wait := max(transient.After, backOff-rand.N(backOff/4)).Round(10 * time.Millisecond)
		p.options.Journal.Note(store.ModelRetry, fmt.Sprintf("%v; trying again in %s", err, wait))
		if stop := control.Sleep(ctx, wait); stop != nil {
			return nil, "", fmt.Errorf("%w while waiting to retry after: %s", stop, err.Error())
		}
	}
}

// askOnce is one call to the model, on the chunk clock. Whatever arrived of it is logged.
func (p *Planner) askOnce(turnCtx context.Context) ([]planner.Call, string, error) {
	log := p.options.Journal
	reply, err := log.StartReply()
	if err != nil {
		return nil, "", err
	}
	p.lastReply = reply.N
	ctx, clock := control.StartClock(turnCtx, "chunk", p.options.Clocks.Chunk)
	defer clock.Stop()
	stream := &replyStream{journal: log, clock: clock, turn: turnCtx, compaction: p.options.Clocks.Compaction, reply: reply, masked: log.Secrets().Stream()}
	stream.silence = watchSilence(p.options.Clocks.Chunk, stream.Note)
	// The model's own history has the news from here on, also if the call fails.
	news, model := p.unheard, p.model
	p.unheard = planner.News{}
	if redact.HasMark(news.Message) {
		log.Secrets().Withheld.Store(true)
	}
	situation := p.options.Situation()
	calls, err := control.Abandonable(ctx, func() ([]planner.Call, error) {
		if briefed, ok := model.(planner.Briefed); ok {
			briefed.Brief(situation)
		}
		return model.Next(ctx, news, stream)
	})
	reply = stream.close()
	reply.Status = store.StepOK
	if err != nil && !errors.Is(err, planner.ErrGoOn) {
		reply.Status = journal.StatusOfFailure(turnCtx, err)
		if turnCtx.Err() != nil {
			err = context.Cause(turnCtx)
		} else if ctx.Err() != nil {
			err = &planner.Transient{Err: fmt.Errorf("the model fell silent: %w", context.Cause(ctx))}
		}
	}
	log.FinishReply(reply)
	return calls, reply.Text, err
}

// replyStream is a planner.Stream. It falls silent once closed, as a model that was left behind may go on calling it.
type replyStream struct {
	journal    *journal.Journal
	clock      *control.Clock
	turn       context.Context
	compaction time.Duration
	silence    *silence

	mu     sync.Mutex
	reply  store.Reply
	masked *redact.Stream
	text   strings.Builder // as it has been shown
	closed bool
}

func (s *replyStream) Alive() {
	s.clock.Reset()
	s.silence.noteBytes()
}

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
	s.silence.noteText()
	s.text.WriteString(piece)
	s.journal.NoteEvent(store.Event{Type: store.ReplyText, Text: piece, Reply: &s.reply})
}

func (s *replyStream) Note(text string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.closed {
		s.journal.Note(store.Notice, text)
	}
}

func (s *replyStream) Compacting() {
	control.ExtendClocks(s.turn, s.compaction)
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
	s.silence.stop()
	reply := s.reply
	reply.Text = s.text.String()
	return reply
}
