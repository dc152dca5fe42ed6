package agent

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"reins/agent/journal"
	"reins/control"
	"reins/control/proc/sandbox"
	"reins/control/userpath"
	"reins/hitl"
	"reins/store"
	"reins/store/changes"
	"reins/tools"
	"reins/tools/egress"
)

// taskSandbox is a running sandbox with its draft and its proxy. It ends with its run,
// unless the task asks a question while it has a desktop or a browser open.
type taskSandbox struct {
	world *sandbox.Sandbox
	proxy *egress.Proxy
	// forTools is what each of its runs enters.
	forTools tools.Sandbox
	// user is the run that works in it, or nil while its task waits.
	user atomic.Pointer[sandboxUser]
	// end kills its programs, and leaves its draft for review. Only the first call does anything.
	end func() error
}

// enterSandbox starts the task's sandbox, unless the last run has left it open.
func (r *run) enterSandbox(ctx context.Context) (err error) {
	s := r.sandbox.Load()
	if s == nil || s.hasEnded() {
		if s != nil {
			s.endAside()
		}
		if s, err = r.startSandbox(ctx); err != nil {
			return err
		}
		r.sandbox.Store(s)
		r.noteForeignFiles()
	}
	s.user.Store(&sandboxUser{run: r})
	r.resources.Enter(&s.forTools)
	return nil
}

// noteForeignFiles explains beforehand what a program would only call "Value too large for defined data type".
func (r *run) noteForeignFiles() {
	for _, folder := range r.walls.Paths(hitl.Files) {
		if path := sandbox.FindForeign(folder); path != "" {
			r.journal.Note(store.Notice, fmt.Sprintf("%q is read-only here, as %v", path, tools.ErrForeign))
		}
	}
}

func (r *run) startSandbox(ctx context.Context) (*taskSandbox, error) {
	runner, taskID := r.runner, r.taskID
	draft, err := runner.changes.Begin(taskID, r.walls.Paths(hitl.Files))
	if err != nil {
		return nil, err
	}
	spec, err := r.sandboxSpec(draft)
	s := &taskSandbox{}
	if err == nil {
		s.world, err = sandbox.Start(ctx, spec)
	}
	if err != nil {
		return nil, errors.Join(err, draft.End())
	}
	dialer := egress.Dialer{World: s.world, Online: s.online, Permit: s.permit, Connecting: s.connecting}
	s.proxy, err = egress.StartProxy(egress.ProxyOptions{World: s.world, Dial: dialer.Dial, HangsUp: true})
	if err != nil {
		s.world.Close()
		return nil, errors.Join(err, draft.End())
	}
	s.forTools = tools.Sandbox{World: s.world, Environ: append(s.world.Environ(), proxyVariables(s.proxy.URL)...), Outside: r.walls.Outside, Connecting: s.connecting}
	if spec.Profile != "" {
		s.forTools.Profile = sandbox.ProfileFolder
	}
	life, endLife := context.WithCancel(context.Background())
	s.end = sync.OnceValue(func() error {
		endLife()
		s.proxy.Close()
		s.world.Close()
		runner.options.Desktops.Discard(taskID) // one that was kept has ended with it
		return draft.End()
	})
	go func() { s.failIfLive(life, draft.Watch(life)) }()
	go func() {
		<-s.world.Ended()
		s.failIfLive(life, errors.New("the sandbox was killed"))
	}()
	return s, nil
}

func (r *run) sandboxSpec(draft *changes.Draft) (spec sandbox.Spec, err error) {
	home := r.runner.options.Home
	spec = sandbox.Spec{
		Writable: r.walls.Paths(hitl.Files), Readable: r.walls.Paths(hitl.Read), Links: r.plan.Layout.Links,
		Hidden: append(r.walls.Hidden(), userpath.Real("", string(home))),
		Home:   userpath.Real("", "~"), Dir: userpath.Real("", r.workspace.Dir()), Environ: r.runner.options.Secrets.ChildEnv(),
	}
	// There each of the person's daemons names its address and its token again.
	if spare, err := home.Spare(); err == nil {
		spec.Hidden = append(spec.Hidden, userpath.Real("", filepath.Dir(string(spare))))
	}
	for _, layer := range draft.Layers {
		spec.Layers = append(spec.Layers, sandbox.Layer(layer))
	}
	if r.plan.Profile != "" {
		spec.Profile = tools.KeptProfileFolder(userpath.Real("", string(home)), r.plan.Profile)
		err = os.MkdirAll(spec.Profile, 0o700)
	}
	return spec, err
}

func (s *taskSandbox) hasEnded() bool {
	select {
	case <-s.world.Ended():
		return true
	default:
		return false
	}
}

// failIfLive ends a sandbox that cannot go on, and the run that works in it.
func (s *taskSandbox) failIfLive(life context.Context, cause error) {
	if life.Err() != nil || cause == nil {
		return
	}
	if user := s.user.Load(); user != nil {
		user.run.control.Stop(&control.Cause{Reason: control.Failure, Message: cause.Error()})
	}
	s.endAside()
}

// endAside is end where no run's outcome can tell of a failure.
func (s *taskSandbox) endAside() {
	if err := s.end(); err != nil {
		slog.Warn("a sandbox's changes could not be read", "error", err)
	}
}

// leaveSandboxTo keeps the sandbox for the answer to a question, if something is open in it. Meanwhile its commands have no network.
func (r *run) leaveSandboxTo(waiting *waitingTask) {
	s := r.sandbox.Load()
	if s == nil || waiting.open == nil && waiting.session == nil {
		return
	}
	waiting.sandbox = r.sandbox.Swap(nil)
	s.user.Store(nil)
	s.proxy.Disconnect()
}

// endSandbox comes before the run's ending is logged, so that whoever hears of that finds the changes complete.
func (r *run) endSandbox(outcome store.Outcome, closeResources func()) store.Outcome {
	s := r.sandbox.Load()
	if s == nil {
		return outcome
	}
	r.stopPicture.await(captureWait, nil)
	closeResources() // commands get their moment to remove lock files
	if outcome.Status == store.Completed {
		outcome.Detail = withRemark(outcome.Detail, r.plan.secrets.Mask(describeStrays(s.world.Strays())))
	}
	if err := s.end(); err != nil {
		outcome = failedAfterAll(outcome, fmt.Errorf("the sandbox's changes could not be read: %w", err))
	}
	return outcome
}

// describeStrays is "" if there are none.
func describeStrays(paths []string) string {
	const named = 3
	if len(paths) == 0 {
		return ""
	}
	list := fmt.Sprintf("%q", paths[:min(named, len(paths))])
	list = list[1 : len(list)-1]
	if len(paths) > named {
		list += " and more"
	}
	return "what was saved outside the sandbox's folders is lost: " + list
}

func failedAfterAll(outcome store.Outcome, err error) store.Outcome {
	if outcome.Status == store.Completed {
		return journal.OutcomeOf(err)
	}
	outcome.Detail = withRemark(outcome.Detail, err.Error())
	return outcome
}

// sandboxOfDesktop tells the run's desktop where to start. It is nil for a task in no sandbox.
func (r *run) sandboxOfDesktop() func() *tools.Sandbox {
	if !r.plan.Sandbox {
		return nil
	}
	return r.resources.Sandbox
}

// toolsInSandbox spares commands the start of a desktop that nobody would look at. Outside a
// sandbox they always need one, or their windows would open on the person's.
func (r *run) toolsInSandbox() tools.Registry {
	p := r.plan
	mayLook := !p.isScript() || p.role.needsDesktop
	if p.Layout.Desktop || mayLook && r.runner.options.Desktops.CheckPrivate() == nil {
		return p.tools
	}
	offered := slices.Clone(p.tools)
	for i, tool := range offered {
		if tool.Desktop == tools.PrivateDesktop {
			offered[i].Desktop = tools.NoDesktop
		}
	}
	return offered
}
