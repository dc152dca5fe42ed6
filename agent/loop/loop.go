// Package loop carries out a run. A Loop asks one planner for calls, turn by
// turn, and hands each to the run's one Executor, which resolves it, logs it, has
// it confirmed, acts, and logs the result. Neither knows a tool or a planner by name.
package loop

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"reins/agent/planner"
	"reins/control"
	"reins/store/config"
	"reins/tools"
	"reins/tools/seat"
)

// Options say whom a loop works for.
type Options struct {
	Planner  planner.Planner
	Executor *Executor
	Clocks   config.Clocks
	// Depth counts the subtasks that the loop lies in.
	Depth int
	// Subtask runs a goal in a loop of its own, over the same executor.
	Subtask func(ctx context.Context, offered tools.Registry, goal, model string) (answer string, err error)
}

// Loop is one planner's part of a run. It belongs to the run's goroutine.
type Loop struct {
	Options
	// offered are the task's tools, and tools those with the planner's own.
	offered, tools tools.Registry
	traits         planner.Traits
	news           planner.News // what the planner has not heard yet
	// view is how the planner counts places. It is nil until the run has a desktop.
	view *tools.View
	// nextView follows a new screenshot. It counts only from the next turn, as calls that are planned already refer to the one before.
	nextView *tools.View
}

// New returns a loop. The caller must call Close.
func New(options Options) *Loop { return &Loop{Options: options} }

// Prepare readies the planner for the tools that it may call.
func (l *Loop) Prepare(ctx context.Context, offered tools.Registry) error {
	traits, err := l.Planner.Prepare(ctx, offered)
	if err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	l.offered, l.tools, l.traits = offered, slices.Concat(offered, traits.OwnTools), traits
	if traits.Local {
		l.Clocks = l.Clocks.ForLocalModel()
	}
	return nil
}

// Run takes turns until the planner is done, and returns its answer.
func (l *Loop) Run(ctx context.Context) (answer string, err error) {
	inbox := l.Executor.inbox
	for {
		if l.Depth > 0 && inbox.HasUnread() {
			return "", errors.New("the subtask was ended by a message from the owner")
		}
		turn, err := l.takeTurn(ctx)
		asks := errors.As(err, new(*planner.NeedsInput))
		switch {
		case err != nil && !asks:
			return "", err
		case !asks && !turn.Done:
		// A message that came in the last moment keeps the task's own planner going.
		case l.Depth > 0 || inbox.closeIfEmpty():
			return turn.Answer, err
		}
	}
}

// Close tells the planner what it has not heard, and what ended the loop.
func (l *Loop) Close(cause error) {
	if l.Depth == 0 {
		l.news.Message = planner.JoinMessages(l.news.Message, l.Executor.inbox.close())
	}
	if cause != nil {
		l.Executor.noteUpcoming(l)
	}
	l.Planner.Close(l.news, cause)
}

// takeTurn is one decision with all its calls, on one step clock.
func (l *Loop) takeTurn(runCtx context.Context) (planner.Turn, error) {
	ctx, clock := control.StartClock(runCtx, "step", l.Clocks.Step)
	defer clock.Stop()
	turn, err := l.Planner.Next(ctx, l.takeNews())
	if err != nil {
		return turn, err
	}
	if turn.Idle {
		l.Executor.workspace.ReleaseWhileIdle()
	}
	for i, call := range turn.Calls {
		// What was planned before a message is not carried out after it.
		if l.Executor.inbox.HasUnread() {
			break
		}
		result, err := l.Executor.Execute(ctx, l, call)
		l.news.Results = append(l.news.Results, result)
		if err != nil || result.Err != nil {
			l.Executor.noteUnsent(ctx, l, turn.Calls[i+1:]...)
		}
		if err != nil {
			return turn, err
		}
		if result.Err != nil {
			break
		}
	}
	if l.traits.OutlivesFailures {
		return turn, context.Cause(runCtx)
	}
	return turn, context.Cause(ctx)
}

// ensureView has a planner that has seen no picture yet count in the whole screen.
func (l *Loop) ensureView(session *seat.Session) {
	if l.view == nil {
		l.view = new(tools.ViewOf(session.Desktop(), l.traits.Grid))
	}
}

func (l *Loop) takeNews() planner.News {
	news := l.news
	l.news = planner.News{}
	l.view, l.nextView = cmp.Or(l.nextView, l.view), nil
	// A message is for the task's own planner, and ends a subtask.
	if l.Depth == 0 {
		news.Message = l.Executor.inbox.take()
	}
	return news
}
