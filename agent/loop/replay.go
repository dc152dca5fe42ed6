package loop

import (
	"context"
	"encoding/json"
	"errors"

	"reins/control"
	"reins/tools"
)

// replayNotes keeps with each step how an exported script is to repeat and to check it. A step's effects may
// come after its end, so the steps that follow look again. That costs a script no wait that it would not have had.
type replayNotes struct {
	// watch is that of the last step that sent input, until another step changes something. It is nil if there is none.
	watch tools.Watch
	// earlier is the last look through it, which the step under way is to store.
	earlier *tools.Outcome
}

// beforeStep takes the last look at the outcome of the step before, if this one is about to change something.
func (n *replayNotes) beforeStep(ctx context.Context, c *call) {
	if c.tool.Changes(c.action) || c.tool.SendsInput {
		n.earlier, n.watch = n.look(ctx), nil
	}
}

// look returns nil if there is nothing to look at, or the run is ending.
func (n *replayNotes) look(ctx context.Context) *tools.Outcome {
	watch := n.watch
	if watch == nil {
		return nil
	}
	outcome, err := control.Abandonable(ctx, func() (tools.Outcome, error) { return watch.Outcome(ctx), nil })
	if err != nil {
		n.watch = nil // it may have been left behind
		return nil
	}
	return &outcome
}

// afterStep returns the replay of a step that worked, or that failed after it had changed something.
func (n *replayNotes) afterStep(ctx context.Context, c *call, failure error) (replay tools.Replay) {
	took := failure == nil || c.step.Effect
	if c.aim.Watch != nil && took {
		select {
		case <-c.aim.Watch.Done():
		case <-ctx.Done():
		}
	}
	if repeatable, ok := errors.AsType[tools.Repeatable](failure); ok {
		replay = repeatable.Replay
	} else if c.aim.Replay != nil && took {
		replay = c.aim.Replay()
	}
	replay.Earlier, n.earlier = n.earlier, nil
	switch {
	// A script with rows is exported as it was written.
	case failure != nil || ctx.Err() != nil || c.step.Row > 0:
	case c.aim.Watch != nil:
		n.watch = c.aim.Watch
		// No step may follow, and the answer to a button is what a script most needs to check.
		if c.plannedAhead() && n.watch.Submits() {
			_, _ = control.Abandonable(ctx, func() (struct{}, error) { return struct{}{}, c.env.Seat.AwaitHandled(ctx) }) // the next step meets any fault
		}
		replay.Outcome = n.look(ctx)
	case n.watch != nil && c.env.Seat != nil:
		replay.Earlier = n.look(ctx)
	}
	return replay
}

// noteReplay puts a step's replay into its record, with no secret in it.
func (e *Executor) noteReplay(ctx context.Context, c *call, failure error) {
	if c.env.Seat != e.workspace.heldSession() || c.env.Seat == nil {
		e.replays.watch = nil // its desktop has been given back
	}
	replay, secrets := e.replays.afterStep(ctx, c, failure), e.journal.Secrets()
	replay.Args = secrets.MaskArgs(replay.Args, c.aim.Secrets)
	data, _ := json.Marshal(replay) // its arguments are JSON already
	if string(data) != "{}" {
		c.step.Replay = secrets.MaskArgs(data, nil)
	}
}
