package loop

import (
	"cmp"
	"context"
	"errors"
	"os"
	"sync/atomic"
	"time"

	"reins/agent/journal"
	"reins/control"
	"reins/hitl"
	"reins/store"
	"reins/store/config"
	"reins/tools"
	"reins/tools/desktop"
	"reins/tools/desktops"
	"reins/tools/picture"
	"reins/tools/seat"
)

// slowFinish is when the person is told that the run waits for its programs.
const slowFinish = 2 * time.Second

// WorkspaceOptions say where a run works.
type WorkspaceOptions struct {
	Pool      *desktops.Pool
	Want      desktops.Want
	Control   *control.Run
	Journal   *journal.Journal
	Consent   *hitl.Consent
	Config    config.Config
	Resources *tools.RunResources
	// Dir is where relative paths start; "" for the home folder.
	Dir string
	// SendsInput says that the run may use the mouse or the keyboard.
	SendsInput bool
	// Pause pauses the run, as when the person steps in.
	Pause func(why string)
}

// Workspace is what a run's tools work with: its folder, its resources and, from
// the first call that needs one, its desktop. Other goroutines may ask how it stands.
type Workspace struct {
	options WorkspaceOptions
	lease   *desktops.Lease
	listing atomic.Pointer[tools.Listing]
	// session is nil until the run has had its desktop, and stays when that is released.
	session atomic.Pointer[seat.Session]

	// The rest belongs to the run's goroutine.
	desk desktops.Desk
	held bool
}

// NewWorkspace takes no desktop yet. The caller must call Close.
func NewWorkspace(options WorkspaceOptions) *Workspace {
	home, _ := os.UserHomeDir() // without one, the root serves
	options.Dir = cmp.Or(options.Dir, home, "/")
	options.Want.Notify = func(text string) { options.Journal.Note(store.Notice, text) }
	options.Want.NotifyLater = options.Journal.NoteAfterwards
	return &Workspace{options: options, lease: options.Pool.Lease(options.Want)}
}

// Lease returns the run's claim to its desktop.
func (w *Workspace) Lease() *desktops.Lease { return w.lease }

// Session returns the run's latest session at its desktop, or nil.
func (w *Workspace) Session() *seat.Session { return w.session.Load() }

// Dir is where relative paths start.
func (w *Workspace) Dir() string { return w.options.Dir }

// heldSession is nil while the run does not have its desktop.
func (w *Workspace) heldSession() *seat.Session {
	if !w.held {
		return nil
	}
	return w.Session()
}

// Acquire waits for the run's turn at its desktop and opens it, unless the run has it.
func (w *Workspace) Acquire(ctx context.Context) error {
	if w.held {
		return nil
	}
	err := w.awaitTurn(ctx)
	if err == nil {
		err = w.open(ctx)
	}
	if err == nil {
		err = w.awaitOSPermission(ctx)
	}
	// A lease that is not used would keep other runs waiting.
	if err != nil {
		w.ReleaseWhileIdle()
	}
	return err
}

func (w *Workspace) awaitTurn(ctx context.Context) error {
	defer control.Waiting(ctx)()
	w.lease.Join()
	// The pool gives its own reasons for a wait on a private desktop.
	if w.lease.Queued() && !w.lease.Private() {
		w.options.Journal.Note(store.RunHeld, "waiting for the desktop, which another task has")
		defer w.options.Journal.Note(store.RunReleased, "")
	}
	return w.lease.Await(ctx)
}

func (w *Workspace) open(ctx context.Context) error {
	ctx, clock := control.StartClock(ctx, "setup", w.options.Config.Clocks.Setup)
	defer clock.Stop()
	desk, err := w.lease.Open(ctx)
	if err != nil {
		return err
	}
	if desk.Seat != w.desk.Seat {
		go w.failIfLost(desk.Seat)
	}
	w.desk, w.held = desk, true
	w.options.Control.Attach(desk.Seat.Gate())
	notice := func(what string) { w.options.Journal.Note(store.Notice, what) }
	w.session.Store(desk.Seat.Open(seat.Options{RingDelay: w.options.Config.RingDelay, Held: w.noteHeld, Notice: notice, Pause: w.options.Pause}))
	return nil
}

func (w *Workspace) failIfLost(desk *seat.Seat) {
	run := w.options.Control
	select {
	case <-desk.Desktop().Gone():
		run.Stop(&control.Cause{Reason: control.Failure, Message: "the connection to the desktop was lost"})
	case <-run.Context().Done():
	}
}

func (w *Workspace) noteHeld(why string) {
	if why != "" {
		w.options.Journal.Note(store.RunHeld, why)
	} else {
		w.options.Journal.Note(store.RunReleased, "")
	}
}

// awaitOSPermission asks for the system's own permission for remote control, on a desktop that has one.
func (w *Workspace) awaitOSPermission(ctx context.Context) error {
	guarded, asks := w.desk.Seat.Desktop().(desktop.Guarded)
	if !asks || !w.options.SendsInput {
		return context.Cause(ctx)
	}
	defer control.Waiting(ctx)()
	notice := time.AfterFunc(time.Second, func() {
		w.options.Journal.Note(store.Notice, "waiting for you to allow remote control, in the desktop's own dialog")
	})
	defer notice.Stop()
	patience, cancel := control.WithTimeout(ctx, w.options.Config.Clocks.Approval, errors.New("nobody answered the desktop's dialog about remote control"))
	defer cancel()
	_, err := control.Abandonable(patience, func() (struct{}, error) { return struct{}{}, guarded.Admit(patience) })
	return cmp.Or(context.Cause(patience), err)
}

// checkStoppable refuses input on the person's desktop while no chord would stop it.
func (w *Workspace) checkStoppable(tool tools.Tool) error {
	if !tool.SendsInput || w.lease.Private() {
		return nil
	}
	return w.options.Pool.Armed()
}

// Environ returns the environment of an MCP server that the run starts. On a private desktop, that takes the desktop.
// A sandbox's desktop is no use to such a program, which runs outside.
func (w *Workspace) Environ(ctx context.Context) ([]string, error) {
	if !w.lease.Private() || w.options.Resources.Sandbox() != nil {
		return w.options.Pool.Environ(), nil
	}
	err := w.Acquire(ctx)
	return w.desk.Environ, err
}

// env returns what one call of a loop works with.
func (w *Workspace) env(from *Loop) *tools.Env {
	env := &tools.Env{Dir: w.options.Dir, Resources: w.options.Resources, Has: w.options.Consent.Has, Listing: &w.listing}
	if !w.held {
		env.View = tools.NewView(tools.LargestScreen, from.traits.Grid)
		if sandbox := w.options.Resources.Sandbox(); sandbox != nil {
			env.Environ = sandbox.Environ
		} else if !w.lease.Private() {
			env.Environ = w.options.Pool.Environ()
		}
		return env
	}
	from.ensureView(w.Session())
	env.Seat, env.Access, env.Environ, env.Tree, env.View = w.Session(), w.desk.Access, w.desk.Environ, w.desk.Tree, *from.view
	return env
}

// PictureForLog returns the log's own picture of the screen, or nil. One that the person will decide by must be settled.
func (w *Workspace) PictureForLog(ctx context.Context, settled bool) *picture.Picture {
	session := w.heldSession()
	if session == nil || !w.options.Consent.Has(hitl.Screen) {
		return nil
	}
	// If the desktop is at fault, the action will say so.
	taken, _ := control.Abandonable(ctx, func() (*picture.Picture, error) {
		if settled {
			_ = session.Quiet(ctx) // the picture fails likewise
		}
		screen := session.Desktop().Bounds()
		return session.Picture(ctx, screen, picture.Fit(screen.Size()))
	})
	return taken
}

// FinishPrograms lets the programs on a private desktop act on the last step, and words what
// is about to be ended unfinished. It is still a part of the run, so a stop cuts it short.
func (w *Workspace) FinishPrograms(ctx context.Context, keepDesktop bool) (unfinished string, err error) {
	if !w.held || !w.lease.Private() || ctx.Err() != nil {
		return "", nil
	}
	if keepDesktop { // those that a command has started end with the run all the same
		return "", w.desk.Programs.AwaitIdle(ctx)
	}
	notice := time.AfterFunc(slowFinish, func() {
		w.options.Journal.Note(store.Notice, "waiting for the programs on the private desktop to finish")
	})
	defer notice.Stop()
	left, err := w.desk.Programs.Finish(ctx, w.desk.Seat.Gate())
	if err != nil || left.String() == "" {
		return "", err
	}
	return left.String() + " when the private desktop ended, so anything unsaved there is lost", nil
}

// Release ends the run's use of its desktop. With keep, a private one stays for a later run or call.
func (w *Workspace) Release(keep bool) {
	if !w.held {
		return
	}
	w.held = false
	w.Session().Leave()
	w.options.Control.Attach(nil)
	if keep {
		w.lease.Keep()
	}
}

// ReleaseWhileIdle lets other runs have the desktop. The next call that needs it takes it again.
func (w *Workspace) ReleaseWhileIdle() {
	if w.held {
		w.desk.Seat.Gate().Interrupt() // for a button that is still down
	}
	w.Release(true)
	w.lease.Leave()
}

// Close ends a private desktop that was not kept, and gives the next run its turn.
func (w *Workspace) Close() { w.lease.Leave() }
