package agent

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"reins/agent/planner"
	"reins/control"
	"reins/hitl"
	"reins/store"
	"reins/store/redact"
	"reins/tools"
	"reins/tools/desktop"
	"reins/tools/seat"
)

// longAim is when the person is told what a step, which is not in the log yet, is waiting for.
const longAim = 1500 * time.Millisecond

// examine checks a call and finds its target, and describes it for the log even if it is faulty.
func (r *run) examine(ctx context.Context, asked planner.Call) (c *call, err error) {
	c = &call{safety: asked.Safety, step: store.Step{
		N: r.steps + 1, Run: r.number, Reply: r.lastReply, Position: asked.Position, Row: asked.Row, EndsRow: asked.EndsRow, Depth: r.depth,
		Tool: shorten(asked.Tool), Summary: shorten(r.mask(asked.Tool)), Args: asked.Args, Status: store.StepRunning, StartedAt: time.Now(),
	}}
	if !json.Valid(asked.Args) {
		c.step.Args = json.RawMessage("{}")
	}
	env := r.env.Load()
	if err = asked.Fault; err == nil {
		c.tool, c.action, err = r.tools.Prepare(asked.Tool, asked.Args, env.View)
	}
	if err == nil {
		err = r.refuseMark(c.tool, asked.Args)
	}
	if err == nil {
		if err = r.aim(ctx, c, env, asked.Settle); err != nil {
			err = fmt.Errorf("%w; nothing was sent", err)
		}
		r.registerSecrets(c)
	}
	c.step.Args = r.maskArgs(c, c.step.Args)
	if c.action == nil {
		return c, err
	}
	c.words = tools.Readable(r.describe(c, env.View, !bytes.Equal(c.step.Args, asked.Args)))
	if c.step.Position > 0 {
		c.step.Sent = min(r.script.Cursor().Sent, tools.PartsOf(c.action))
	}
	if c.step.Sent > 0 {
		c.words = fmt.Sprintf("Go on after the first %d of %d: %s", c.step.Sent, tools.PartsOf(c.action), c.words)
	}
	c.step.Summary = shorten(c.words)
	if c.step.Summary != c.words {
		c.step.Action = c.words
	}
	return c, err
}

// describe words an action from its masked arguments, so that no quoting or cutting can let a secret through.
func (r *run) describe(c *call, view tools.View, hasSecret bool) string {
	if !hasSecret {
		return r.mask(c.action.Describe())
	}
	if _, masked, err := r.tools.Prepare(c.tool.Name, c.step.Args, view); err == nil {
		return r.mask(masked.Describe())
	}
	if len(c.aim.Secrets) > 0 {
		return "Press " + redact.Mark // a key's name is the one such argument that a mark makes invalid
	}
	return r.mask(c.action.Describe())
}

// findings are what looking tells of a call.
type findings struct {
	aim    tools.Aim
	scopes []hitl.Scope
	// focusBefore is the window that had the keys ahead of a launch.
	focusBefore desktop.WindowID
}

// aim fills in the call's findings, on the tool's clock.
func (r *run) aim(ctx context.Context, c *call, env *tools.Env, settle bool) (err error) {
	limit, _ := r.config.Clocks.ForTool(c.tool.Name)
	ctx, clock := control.StartClock(ctx, "tool", limit)
	defer clock.Stop()
	tool, action := c.tool, c.action
	if tool.Scope == hitl.Input && tool.Name != "type" && tool.Name != "key" {
		defer time.AfterFunc(longAim, func() { r.note(store.Notice, "looking for the target of: "+shorten(r.mask(action.Describe()))) }).Stop()
	}
	window, scripted := r.window, r.scripted()
	env.Seat.Abide(seat.Terms{Scripted: scripted})
	c.findings, err = control.Abandonable(ctx, func() (f findings, err error) {
		if scripted && tool.SendsInput {
			window.avoidDashboard(ctx, env.Seat)
		} else if tool.Scope == hitl.Launch {
			meant, _ := env.Seat.Meant(ctx, nil) // there may be none
			f.focusBefore = meant.ID
		}
		if f.scopes, err = tool.ScopesOf(action, env); err == nil && settle && tool.SendsInput {
			_, err = env.Seat.Settle(ctx)
		}
		if aimed, ok := action.(tools.Aimed); ok && err == nil {
			f.aim, err = aimed.Aim(ctx, env)
		}
		if err == nil && r.consent.Confined() {
			f.scopes, err = f.narrowed(ctx, env)
		}
		return f, err
	})
	if len(c.aim.Points) > 0 {
		c.step.Target = &store.Point{X: c.aim.Points[0].X, Y: c.aim.Points[0].Y}
	}
	return err
}

// narrowed puts the applications that input goes to in the place of all input, where they are known.
func (f findings) narrowed(ctx context.Context, env *tools.Env) ([]hitl.Scope, error) {
	at, apps := slices.Index(f.scopes, hitl.Input), []string{f.aim.Window.App}
	if last := len(f.aim.Points) - 1; last > 0 {
		end, err := env.Seat.Meant(ctx, &f.aim.Points[last])
		if err != nil {
			return nil, err
		}
		apps = slices.Compact(append(apps, end.App))
	}
	if at < 0 || slices.Contains(apps, "") {
		return f.scopes, nil
	}
	scopes := slices.Delete(f.scopes, at, at+1)
	for _, app := range apps {
		scopes = append(scopes, hitl.Input.Narrowed(strings.ToLower(app)))
	}
	return scopes, nil
}

func isInput(scope hitl.Scope) bool { return scope.Kind() == hitl.Input }

// terms are what the seat holds the call to.
func (r *run) terms(c *call) seat.Terms {
	terms := seat.Terms{Layout: c.aim.Layout, Scripted: r.scripted(), StillWanted: r.inbox.refuseIfUnread}
	if keys, ok := c.action.(tools.LeavesPage); ok {
		terms.MayReachDashboard = keys.LeavesPage()
	}
	for _, scope := range c.scopes {
		if isInput(scope) && scope != hitl.Input {
			terms.Apps = append(terms.Apps, scope.Detail())
		}
	}
	return terms
}
