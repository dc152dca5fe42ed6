package loop

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"reins/agent/planner"
	"reins/control"
	"reins/hitl"
	"reins/tools"
)

// lookAtWindow is the call that shows the window that has the focus.
var lookAtWindow = planner.Call{Tool: "screenshot", Args: json.RawMessage(`{"active":true}`), Optional: true}

// batch is a call that stands for several. It is not a step of the log, since its arguments may
// hold passwords that are known only once their own steps have been aimed. Each of those steps is.
type batch struct {
	executor *Executor
	from     *Loop
	asked    planner.Call
	calls    []tools.Call
	look     tools.Look
	windows  newWindows

	// What the planner is to be told.
	lines  []string
	result planner.Result
	view   *tools.View // the one that goes with result's picture, or nil
}

// executeBatch checks every step before the first is taken. A batch that is refused is logged as one failed step.
func (e *Executor) executeBatch(ctx context.Context, from *Loop, asked planner.Call) (planner.Result, error) {
	b := &batch{executor: e, from: from, asked: asked}
	if err := cmp.Or(asked.Fault, b.check()); err != nil {
		asked.Args, asked.Fault = nil, notSent(err)
		return e.executeStep(ctx, from, asked, nil)
	}
	viewBefore := from.nextView
	err := b.run(ctx)
	// The coordinates follow only a picture that the planner gets.
	from.nextView = cmp.Or(b.view, viewBefore)
	b.result.Text = tools.Cap(strings.Join(b.lines, "\n"))
	if b.result.Err != nil && b.result.Text != "" {
		b.result.Err, b.result.Text = fmt.Errorf("%w\n%s", b.result.Err, b.result.Text), ""
	}
	return b.result, err
}

func (b *batch) check() error {
	view := b.executor.workspace.env(b.from).View
	_, action, err := b.from.tools.Prepare(b.asked.Tool, b.asked.Args, view)
	if err != nil {
		return err
	}
	sequence := action.(tools.Sequence)
	b.calls, b.look = sequence.Calls(), sequence.Look()
	for i, call := range b.calls {
		tool, _, err := b.from.tools.Prepare(call.Tool, call.Args, view)
		if tool.Sequences || tool.Nests {
			err = fmt.Errorf("%s cannot be a step of a batch", tool.Name)
		}
		if err != nil {
			return fmt.Errorf("step %d: %w", i+1, err)
		}
	}
	return nil
}

// run takes the steps up to the first that fails, and then looks. Its error ends the loop.
func (b *batch) run(ctx context.Context) error {
	for i := range b.calls {
		if err := b.takeStep(ctx, i); err != nil {
			return err
		}
		if b.result.Err != nil {
			break
		}
	}
	nobodyWillLook := context.Cause(ctx) != nil || errors.Is(b.result.Err, planner.ErrWithdrawn)
	if nobodyWillLook {
		return nil
	}
	if line := b.windows.summary(ctx, b.executor.workspace.env(b.from)); line != "" {
		b.lines = append(b.lines, b.executor.journal.Secrets().MaskExcerpt(line))
	}
	return b.takeLook(ctx)
}

func (b *batch) takeStep(ctx context.Context, index int) error {
	call := planner.Call{Tool: b.calls[index].Tool, Args: b.calls[index].Args, Reply: b.asked.Reply, Wanted: b.asked.Wanted}
	if index == 0 {
		call.Safety = b.asked.Safety
	}
	began := time.Now()
	told, err := b.executor.executeStep(ctx, b.from, call, &b.windows)
	// Each step has the time that a turn of its own would have had.
	control.ExtendClocks(ctx, time.Since(began))
	b.result.Confirmed = b.result.Confirmed || told.Confirmed
	b.keepPicture(told)
	switch {
	case told.Err != nil:
		b.noteUnsent(ctx, index+1)
		b.result.Err = fmt.Errorf("step %d of %d, %s: %w\n%s", index+1, len(b.calls), call.Tool, told.Err, wordsForProgress(index, len(b.calls)))
	case told.Text != "":
		b.lines = append(b.lines, fmt.Sprintf("Step %d, %s: %s", index+1, call.Tool, strings.TrimRight(told.Text, "\n")))
	}
	if told.Err == nil && index == len(b.calls)-1 {
		b.lines = append(b.lines, fmt.Sprintf("All %d steps were done.", len(b.calls)))
	}
	return err
}

func wordsForProgress(done, all int) string {
	return fmt.Sprintf("The batch ended there. Steps done before it: %d. Steps not tried: %d.", done, all-done-1)
}

// keepPicture keeps the latest picture, as a result holds only one.
func (b *batch) keepPicture(told planner.Result) {
	if told.Picture == nil {
		return
	}
	b.result.Picture, b.result.SetsView, b.view = told.Picture, told.SetsView, nil
	if told.SetsView {
		b.view = b.from.nextView
	}
}

// takeLook leaves the whole screen to the planner, which knows what its model can see.
func (b *batch) takeLook(ctx context.Context) error {
	e := b.executor
	switch {
	case b.look == tools.LookAtNothing || e.workspace.heldSession() == nil:
		b.result.Look = planner.NoLook
	case b.result.Picture != nil && !b.windows.acted:
	case b.look == tools.LookAtScreen || b.result.Err != nil:
		// Vendors take no picture beside an error.
		b.result.Look = planner.LookAnyway
	case !b.from.tools.Has(lookAtWindow.Tool) || !e.approver.consent.Has(hitl.Screen):
	default:
		call := lookAtWindow
		call.Reply, call.Wanted = b.asked.Reply, b.asked.Wanted
		seen, err := e.executeStep(ctx, b.from, call, nil)
		if seen.Err != nil {
			b.result.Look = planner.LookAnyway // no window has the focus
			return err
		}
		b.keepPicture(seen)
		b.lines, b.result.Look = append(b.lines, seen.Text), planner.NoLook
	}
	return nil
}
