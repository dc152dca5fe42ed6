package loop

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"reins/agent/planner"
	"reins/control"
	"reins/hitl"
	"reins/tools"
	"reins/tools/condition"
	"reins/tools/desktop"
	"reins/tools/locate"
	"reins/tools/seat"
)

const (
	// passingWait is how long a dialog that only shows progress gets to close by itself.
	passingWait = 10 * time.Second
	passingPoll = 100 * time.Millisecond
)

// dialogGuard ends a recorded script at a dialog that it does not name. A script counts as recorded
// from the first action that names its window by title and kind; until then the guard only takes notes.
type dialogGuard struct {
	active bool
	// older are the windows that were open when the run took its desktop, and known those that a step has named. Both are nil before that.
	older, known map[desktop.WindowID]bool
	// worked are the processes that have had input. Not every toolkit calls its dialogs so, and so any new window of theirs counts.
	worked map[int]bool
	// dismissed are the first-run dialogs that have been asked to close.
	dismissed map[desktop.WindowID]bool
}

// begin notes the windows that are open before the script's first step on the desktop.
func (g *dialogGuard) begin(ctx context.Context, env *tools.Env) {
	if g.known != nil || env.Seat == nil {
		return
	}
	*g = dialogGuard{older: map[desktop.WindowID]bool{}, known: map[desktop.WindowID]bool{}, dismissed: map[desktop.WindowID]bool{}, worked: map[int]bool{}}
	open, _ := control.Abandonable(ctx, env.Seat.Desktop().List) // the step itself meets any fault
	for _, window := range open {
		g.older[window.ID] = true
	}
}

// noteAim takes in the window that a step names.
func (g *dialogGuard) noteAim(aim tools.Aim) {
	g.active = g.active || aim.Recorded
	if aim.Recorded || aim.Raise {
		g.known[aim.Window.ID] = true
		g.worked[aim.Window.PID] = aim.Window.PID != 0
	}
}

// stranger returns the frontmost dialog that the script does not know, or zero.
// Of those that were open before, only a first-run dialog of an application that it works counts.
func (g *dialogGuard) stranger(ctx context.Context, env *tools.Env) (desktop.Window, error) {
	open, err := control.Abandonable(ctx, env.Seat.Desktop().List)
	at := slices.IndexFunc(open, func(w desktop.Window) bool {
		if g.older[w.ID] {
			return !w.Hidden && !g.known[w.ID] && g.worked[w.PID] && locate.NameOfWindow(w).IsFirstRun()
		}
		return !w.Hidden && !g.known[w.ID] && (w.Kind == desktop.Dialog || w.Kind == desktop.Ordinary && g.worked[w.PID])
	})
	if at < 0 {
		return desktop.Window{}, err
	}
	return open[at], nil
}

// clearDialogs closes first-run dialogs, gives any other unknown one time to go, and fails if it stays. cleared says that there was one.
func (e *Executor) clearDialogs(ctx context.Context, c *call) (cleared bool, err error) {
	g := &e.dialogs
	for deadline := time.Now().Add(passingWait); ; cleared = true {
		dialog, err := g.stranger(ctx, c.env)
		name := locate.NameOfWindow(dialog)
		switch {
		case err != nil || dialog.ID == desktop.NoWindow:
			return cleared, err
		case name.IsFirstRun() && !g.dismissed[dialog.ID]:
			e.dismiss(ctx, c.from, dialog)
			deadline = time.Now().Add(passingWait)
		case time.Now().After(deadline):
			return true, errors.New(describeStranger(ctx, c.env, dialog))
		}
		control.ExtendClocks(ctx, passingPoll)
		if err := control.Sleep(ctx, passingPoll); err != nil {
			return true, err
		}
	}
}

// describeStranger says that a dialog has opened, and quotes its words if the task may read the screen.
func describeStranger(ctx context.Context, env *tools.Env, dialog desktop.Window) string {
	text := fmt.Sprintf("the dialog %s has opened, which the script does not expect", tools.Quote(tools.Headline(dialog.Title)))
	if !env.Has(hitl.Screen) {
		return text
	}
	words, _ := control.Abandonable(ctx, func() (string, error) { return locate.MessageOf(ctx, env, dialog), nil }) // the title will do
	if words == "" {
		return text
	}
	return fmt.Sprintf("%s: it says %q", text, words)
}

// blameDialog adds an unknown dialog, if one is open, to the failure of a script's step that has waited for something in vain.
func (e *Executor) blameDialog(ctx context.Context, c *call, failure error) error {
	waitedInVain := errors.Is(failure, tools.ErrGone) || errors.As(failure, new(condition.Unmet))
	if !waitedInVain || !e.dialogs.active || c.env.Seat == nil {
		return failure
	}
	dialog, _ := e.dialogs.stranger(ctx, c.env) // the failure stands by itself
	if dialog.ID == desktop.NoWindow {
		return failure
	}
	return fmt.Errorf("%w; %s", failure, describeStranger(ctx, c.env, dialog))
}

// dismiss presses Escape in a dialog, by steps that are logged and allowed like the script's own.
func (e *Executor) dismiss(ctx context.Context, from *Loop, dialog desktop.Window) {
	name := locate.NameOfWindow(dialog).String()
	escape, _ := json.Marshal(map[string]string{"keys": "esc", "window": name}) // text cannot fail
	for _, step := range []planner.Call{e.tracker.CallToRaise(name), {Tool: "key", Args: escape}} {
		_, _ = e.Execute(ctx, from, step) // if that fails, the dialog is still there
	}
	e.dialogs.dismissed[dialog.ID] = true
}

// resolveGuarded is resolve that keeps a recorded script from acting while a dialog is open that it does not know.
func (e *Executor) resolveGuarded(ctx context.Context, from *Loop, asked planner.Call, inBatch *newWindows) (*call, error) {
	if asked.Position > 0 {
		e.dialogs.begin(ctx, e.workspace.env(from))
	}
	for {
		c, err := e.resolve(ctx, from, asked, inBatch)
		if asked.Position == 0 || c.env.Seat == nil || c.action == nil {
			return c, err
		}
		e.dialogs.noteAim(c.aim)
		acts := c.tool.SendsInput || c.tool.Changes(c.action) && !c.tool.Nests
		if !e.dialogs.active || !acts || ctx.Err() != nil {
			return c, err
		}
		cleared, dialogErr := e.clearDialogs(ctx, c)
		if dialogErr != nil {
			return c, notSent(dialogErr)
		}
		// The target was looked for while the dialog was in the way.
		if !cleared {
			return c, err
		}
	}
}

// checkDialogs takes in the window that a script's step has waited for. After the last step of a script or a row, it fails if an unknown dialog comes.
// failure is the step's own error, or nil.
func (e *Executor) checkDialogs(ctx context.Context, c *call, result tools.Result, failure error) error {
	if failure != nil {
		return e.blameDialog(ctx, c, failure)
	}
	g := &e.dialogs
	if g.known == nil || c.env.Seat == nil {
		return nil
	}
	g.known[result.Found] = true
	if !g.active || !e.tracker.IsLast(result) {
		return nil
	}
	_, err := control.Abandonable(ctx, func() (seat.Stillness, error) { return c.env.Seat.Settle(ctx) })
	if err == nil {
		_, err = e.clearDialogs(ctx, c)
	}
	return err
}
