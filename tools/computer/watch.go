package computer

import (
	"context"
	"image"
	"sync/atomic"
	"time"

	"reins/hitl"
	"reins/tools"
	"reins/tools/desktop"
	"reins/tools/locate"
)

const (
	// treeWait is how long an action is held up for its window's elements to be read.
	treeWait = 1500 * time.Millisecond
	// recordWait bounds the search for the ways to a point, which may run tesseract.
	recordWait = 5 * time.Second
	// mostTreeReads is how often a window is read for one action's outcome.
	mostTreeReads = 2
)

// watch is a tools.Watch. Nothing that it fails to see fails the action.
type watch struct {
	env *tools.Env
	// before and act may be read once seen is closed.
	before     *locate.Scene
	act        locate.Act
	seen, done chan struct{}
	// base is the replay but for its arguments, and given the place as the call had it, if that is to be kept.
	base      tools.Replay
	given     *Place
	recording atomic.Pointer[locate.Recording]
	// read is the last outcome for which a tree was read, and reads counts those.
	read  tools.Outcome
	reads int
}

// newWatch notes the windows ahead of an action that goes to one of them.
func newWatch(env *tools.Env, window desktop.Window) *watch {
	w := &watch{env: env, before: locate.SceneOf(env), act: locate.Act{Window: window}, seen: make(chan struct{}), done: make(chan struct{})}
	w.base = w.before.Replay(window)
	return w
}

// finished says that there is nothing more to look at.
func (w *watch) finished() *watch {
	close(w.seen)
	close(w.done)
	return w
}

// watchPlace begins to work out the place for a script, given where it was found. That goes on while the ring shows.
func watchPlace(ctx context.Context, env *tools.Env, p Place, found resolvedPlace) *watch {
	at := found.Points[0]
	owner, _ := locate.OwnerAt(env, at)
	window := found.Window
	if top, _ := env.Seat.Desktop().At(at); top == window.ID {
		window = owner // it may be a menu
	}
	w := newWatch(env, window)
	// What the author of a script has named stays as it is, and so does a picture that somebody chose.
	if p.Lasts() && (env.View.Grid == tools.ScreenPixels || p.Image != "" && p.X == nil) {
		if p.Image != "" {
			p.Image, _ = locate.InlineImage(env, p.Image) // it has just been found
		} else if !found.match.Partial && (p.Element == nil || p.Element.Nth == 0) {
			p.Window = w.base.Window
		}
		w.given = &p
		return w.finished()
	}
	w.recording.Store(new(w.before.PointIn(window, at)))
	// If the person has put another window in front, the screen does not show what the action will hit.
	if !env.Has(hitl.Screen) || !w.before.AddPixels(env, at, found.Window) {
		return w.finished()
	}
	label := p.Label
	if found.match.Partial || p.X != nil {
		label = ""
	}
	go w.record(context.WithoutCancel(ctx), at, label)
	return w
}

func (w *watch) record(ctx context.Context, at image.Point, label string) {
	defer close(w.done)
	ctx, cancel := context.WithTimeout(ctx, recordWait)
	defer cancel()
	w.addTree(ctx, w.before, w.act.Window)
	w.act.Control, w.act.Click = w.before.ControlAt(at), true
	close(w.seen)
	w.recording.Store(new(w.before.Record(ctx, w.env, at, label)))
}

func (w *watch) addTree(ctx context.Context, scene *locate.Scene, window desktop.Window) {
	ctx, cancel := context.WithTimeout(ctx, treeWait)
	defer cancel()
	scene.AddTree(ctx, w.env, window)
}

// watchKeys notes the field that is to get some keys.
func watchKeys(ctx context.Context, env *tools.Env, window desktop.Window, keys keystrokes) *watch {
	w := newWatch(env, window)
	if !keys.edit || w.base.Window == "" || !env.Has(hitl.Screen) {
		return w.finished()
	}
	ctx, cancel := context.WithTimeout(ctx, treeWait)
	defer cancel()
	w.act.Control, _ = desktop.FocusedElement(ctx, env.Access, window) // many windows do not tell
	w.act.Enter = keys.enter
	if w.act.Submits() || locate.NeedsNeighbours(w.act.Control) {
		w.before.AddTree(ctx, env, window)
	}
	w.base.Into = w.before.Into(window, w.act.Control)
	return w.finished()
}

// place returns the best that is known so far.
func (w *watch) place() Place {
	if w.given != nil {
		return *w.given
	}
	return Place{Target: w.recording.Load().Target()}
}

// replay returns that of an action, which is nil if the call's own arguments will do.
func (w *watch) replay(action tools.Action) tools.Replay {
	replay := w.base
	if action != nil {
		replay.Args = tools.NewReplay("", action, "").Args
	}
	if recording := w.recording.Load(); recording != nil {
		replay.Shows = recording.Shows
	}
	return replay
}

func (w *watch) Seen() <-chan struct{} { return w.seen }

func (w *watch) Done() <-chan struct{} { return w.done }

func (w *watch) Submits() bool {
	<-w.seen
	return w.act.Submits() || w.act.Toggles()
}

func (w *watch) Outcome(ctx context.Context) tools.Outcome {
	<-w.seen
	after := locate.SceneOf(w.env)
	outcome := w.before.Outcome(after, w.act)
	front, hasFocus := after.Window(after.Focus)
	opensDialog := len(outcome.Opened) > 0 && front.Kind == desktop.Dialog
	lacksAnswer := w.read.Texts == nil && w.read.Control == nil && w.reads < mostTreeReads
	if hasFocus && lacksAnswer && w.env.Has(hitl.Screen) && (opensDialog || w.Submits() && !outcome.Closed) {
		w.addTree(ctx, after, front)
		w.read, w.reads = w.before.Outcome(after, w.act), w.reads+1
	}
	// A message of a page or a dialog that has gone since was only a passing one.
	if w.read.TextsIn == outcome.Focus {
		outcome.Texts, outcome.TextsIn = w.read.Texts, w.read.TextsIn
	}
	outcome.Control = w.read.Control
	return outcome
}
