package loop

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"reins/agent/planner"
	"reins/control"
	"reins/hitl"
	"reins/store"
	"reins/store/jsontext"
	"reins/store/redact"
	"reins/tools"
	"reins/tools/desktop"
	"reins/tools/seat"
)

// slowAim is when the person is told what a step, which is not in the log yet, is waiting for.
const slowAim = 1500 * time.Millisecond

// call is a planner's call on its way through the executor.
type call struct {
	from   *Loop
	env    *tools.Env
	tool   tools.Tool
	action tools.Action // nil if the call is faulty
	findings
	// words say what it does, in full but for its secrets.
	words  string
	safety string
	step   store.Step
	// holdsSecret says that its arguments do.
	holdsSecret bool
	// keepsValue and secretValue are as the planner asked.
	keepsValue, secretValue bool
	// before is the planner's look ahead of the action, or nil.
	before func(context.Context, *tools.Env)
	// inBatch is nil unless the call is a step of a batch.
	inBatch *newWindows
}

// plannedAhead reports whether the next step follows with nobody having read this one's result.
func (c *call) plannedAhead() bool { return c.from.traits.Blind || c.inBatch != nil }

// findings are what looking at the desktop tells of a call.
type findings struct {
	aim    tools.Aim
	scopes []hitl.Scope
	// focusBefore is the window that had the keys ahead of a launch.
	focusBefore desktop.WindowID
}

// resolve checks a call and finds its target. It describes the call for the log even if it returns an error.
func (e *Executor) resolve(ctx context.Context, from *Loop, asked planner.Call, inBatch *newWindows) (*call, error) {
	name := tools.Headline(e.journal.Secrets().Mask(asked.Tool))
	c := &call{from: from, env: e.workspace.env(from), safety: asked.Safety, inBatch: inBatch, step: store.Step{
		Reply: asked.Reply, Position: asked.Position, Row: asked.Row, Depth: from.Depth,
		Tool: name, Summary: name, Args: asked.Args, Status: store.StepRunning, StartedAt: time.Now(),
	}}
	c.keepsValue, c.secretValue, c.before = asked.KeepsValue, asked.SecretValue, asked.Before
	if !json.Valid(asked.Args) {
		c.step.Args = json.RawMessage("{}")
	}
	err := asked.Fault
	if err == nil {
		c.tool, c.action, err = from.tools.Prepare(asked.Tool, asked.Args, c.env.View)
	}
	if err == nil {
		err = e.refuseMark(c)
	}
	if err == nil {
		err = e.aim(ctx, c, asked.Settle)
	}
	e.describe(c)
	return c, err
}

var errMarkWritten = errors.New("the call holds " + redact.Mark + ", which stands for text that reins has withheld from you, and must not be written in its place: " +
	"leave that part as it is, as an edit does with all that it is not told to replace, or tell the owner")

// refuseMark keeps a planner from writing a mark back where the secret was.
func (e *Executor) refuseMark(c *call) (err error) {
	if c.tool.Looks || c.from.traits.Blind || !e.journal.Secrets().Withheld.Load() {
		return nil
	}
	jsontext.Change(c.step.Args, func(_, text string) string {
		if redact.HasMark(text) {
			err = notSent(errMarkWritten)
		}
		return text
	})
	return err
}

// aim fills in the call's findings, on the tool's clock.
func (e *Executor) aim(ctx context.Context, c *call, settle bool) (err error) {
	limit, _ := c.from.Clocks.ForTool(c.tool.Name)
	ctx, clock := control.StartClock(ctx, "tool", limit)
	defer clock.Stop()
	// These are copies, as the search may be left behind, and must then touch nothing of the run's.
	tool, action, env, window, blind := c.tool, c.action, c.env, e.window, c.from.traits.Blind
	constraints := seat.Constraints{Scripted: c.plannedAhead()}
	// What is typed is not known to be no password until it has been aimed.
	if tool.Scope == hitl.Input && !tool.Types {
		notice := time.AfterFunc(slowAim, func() {
			e.journal.Note(store.Notice, "looking for the target of: "+tools.Headline(e.journal.Secrets().Mask(action.Describe())))
		})
		defer notice.Stop()
	}
	c.findings, err = control.Abandonable(ctx, func() (findings, error) {
		if env.Seat != nil {
			env.Seat.SetConstraints(constraints)
		}
		if blind && tool.SendsInput {
			window.avoidDashboard(ctx, env.Seat)
		}
		return find(ctx, tool, action, env, settle, e.approver.consent.Confined())
	})
	if len(c.aim.Points) > 0 {
		c.step.Target = &store.Point{X: c.aim.Points[0].X, Y: c.aim.Points[0].Y}
	}
	if !c.aim.Unsure {
		e.journal.RegisterPasswords(c.aim.Secrets, c.step.Position)
	}
	if err != nil {
		return notSent(err)
	}
	return nil
}

// find looks, and sends nothing. confined says that the run may send input to some applications only.
func find(ctx context.Context, tool tools.Tool, action tools.Action, env *tools.Env, settle, confined bool) (f findings, err error) {
	// The last action may yet open or close a window, or move the focus.
	watching, mayWatch := action.(tools.Watching)
	if env.Seat != nil && (!tool.Waits || mayWatch && watching.WatchesScreen()) {
		if err := env.Seat.AwaitHandled(ctx); err != nil {
			return f, err
		}
	}
	if tool.Scope == hitl.Launch {
		meant, _ := env.Seat.IntendedWindow(ctx, nil) // there may be none
		f.focusBefore = meant.ID
	}
	f.scopes, err = tool.ScopesOf(action, env)
	if err == nil && settle && tool.SendsInput && env.Seat != nil {
		_, err = env.Seat.Settle(ctx)
	}
	if aimed, ok := action.(tools.Aimed); ok && err == nil {
		f.aim, err = aimed.Aim(ctx, env)
	}
	if err == nil && confined {
		f.scopes, err = f.narrowed(ctx, env)
	}
	return f, err
}

// narrowed puts the applications that input goes to in the place of all input, where they are known.
func (f findings) narrowed(ctx context.Context, env *tools.Env) ([]hitl.Scope, error) {
	at, apps := slices.Index(f.scopes, hitl.Input), []string{f.aim.Window.App}
	if last := len(f.aim.Points) - 1; last > 0 {
		end, err := env.Seat.IntendedWindow(ctx, &f.aim.Points[last])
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

// describe masks the step's arguments, and words it.
func (e *Executor) describe(c *call) {
	secrets, given := e.journal.Secrets(), c.step.Args
	c.step.Args = secrets.MaskArgs(given, c.aim.Secrets)
	if c.action == nil {
		return
	}
	words := c.action.Describe()
	c.holdsSecret = !bytes.Equal(c.step.Args, given)
	// Words that are made from the masked arguments let no secret through, however they quote it.
	if c.holdsSecret {
		if _, masked, err := c.from.tools.Prepare(c.tool.Name, c.step.Args, c.env.View); err == nil {
			words = masked.Describe()
		} else if len(c.aim.Secrets) > 0 {
			words = "Press " + redact.Mark // a key's name is the one such argument that a mark makes invalid
		}
	}
	if c.aim.Application != nil {
		words += ", which runs " + c.aim.Application.Shown
	}
	c.words = tools.Readable(secrets.Mask(words))
	if c.step.Position > 0 {
		c.step.Sent = min(e.tracker.Cursor().Sent, tools.PartsOf(c.action))
	}
	if c.step.Sent > 0 {
		c.words = fmt.Sprintf("Go on after the first %d of %d: %s", c.step.Sent, tools.PartsOf(c.action), c.words)
	}
	c.step.Summary = tools.Headline(c.words)
	if c.step.Summary != c.words {
		c.step.Action = c.words
	}
}
