package agent

import (
	"cmp"
	"crypto/rand"
	"slices"
	"strings"
	"time"

	"reins/agent/journal"
	"reins/agent/loop"
	"reins/control"
	"reins/hitl"
	"reins/store"
	"reins/tools"
	"reins/tools/desktops"
)

// MaxQueued is how many runs may be live without a desktop.
const MaxQueued = 1000

// admission is a run that is about to be admitted.
type admission struct {
	plan   *plan
	taskID string
	number int
	// steps and replies count those of the task's earlier runs.
	steps, replies int
	arrival        *Arrival       // nil if no stop could have come before
	fleet          *FleetPolicy   // nil unless another machine asked for it
	client         *ClientSession // nil unless an MCP client plans it
	walls          *hitl.Walls    // nil unless the task is in a sandbox
}

// Start accepts a task, and returns its ID.
func (r *Runner) Start(arrival *Arrival, request Request) (string, error) {
	id := newTaskID()
	_, err := r.start(arrival, request, id, nil)
	return id, err
}

func newTaskID() string { return "t" + strings.ToLower(rand.Text()[:9]) }

func (r *Runner) start(arrival *Arrival, request Request, id string, fleet *FleetPolicy) (*run, error) {
	request, err := request.withProfileGrant().withSandbox()
	if err != nil {
		return nil, err
	}
	p, err := r.planTask(request)
	if err != nil {
		return nil, err
	}
	return r.admitTask(admission{plan: p, taskID: id, arrival: arrival, fleet: fleet})
}

// admitTask admits a task's first run.
func (r *Runner) admitTask(first admission) (*run, error) {
	p := first.plan
	spec, err := p.spec()
	if err != nil {
		return nil, err
	}
	first.number = 1
	return r.admit(first, func(src store.Source) error {
		task := store.Task{ID: first.taskID, Title: p.title(), Model: p.role.model, Desktop: p.Desktop, Sandbox: p.Sandbox, RowCount: len(p.Rows), CreatedAt: time.Now()}
		task.Status = src.Status
		return r.options.Store.CreateTask(task, spec, p.secrets.Mask(p.Goal))
	})
}

// admit registers a run in memory, where a stop finds it, and only then has create put it in the log.
func (r *Runner) admit(a admission, create func(store.Source) error) (*run, error) {
	// This comes first, so that no refusal tells another machine of a path that is beyond what it is allowed.
	if err := a.fleet.check(a.plan); err != nil {
		return nil, err
	}
	// A follow-up has its sandbox's folders only now, and the worker's limits may have changed since the first run.
	if err := cmp.Or(r.planSandbox(&a), a.fleet.check(a.plan), a.checkDisplay()); err != nil {
		return nil, err
	}
	next, err := r.register(a)
	if err != nil {
		return nil, err
	}
	pausedEarly := next.control.State() == control.Paused
	if err := next.journal.Begin(create); err != nil {
		_ = r.options.Registry.Finish(next.control) // it never began, whatever stopped it
		next.workspace.Close()
		r.forget(next)
		r.running.Done()
		return nil, err
	}
	if pausedEarly {
		next.journal.Note(store.RunPaused, "paused before it began")
	}
	if a.fleet != nil {
		a.fleet.Arrived(Handle{next})
	}
	go func() {
		defer r.running.Done()
		next.live()
	}()
	return next, nil
}

func (r *Runner) register(a admission) (*run, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.withoutDesktopLocked() >= MaxQueued {
		return nil, refuse(Full, "%d runs are queued, which is the limit: wait for some to end, or stop them", MaxQueued)
	}
	if r.closed {
		return nil, &Refusal{Kind: NotNow, Err: control.ErrClosed}
	}
	controls := a.arrival.run()
	if controls == nil {
		var err error
		if controls, err = r.options.Registry.Register(); err != nil {
			return nil, &Refusal{Kind: NotNow, Err: err}
		}
	}
	delete(r.arriving, controls)
	next := r.assemble(a, controls)
	if a.plan.role.beginsOnDesktop {
		next.workspace.Lease().Join()
	}
	r.live[next.taskID] = next
	r.running.Add(1)
	return next, nil
}

func (r *Runner) withoutDesktopLocked() (count int) {
	for _, live := range r.live {
		if !live.hasDesktop() {
			count++
		}
	}
	return count
}

// assemble puts a run together from its parts.
func (r *Runner) assemble(a admission, controls *control.Run) *run {
	p, options := a.plan, r.options
	next := &run{runner: r, plan: p, client: a.client, walls: a.walls, taskID: a.taskID, number: a.number, since: time.Now(), control: controls, done: make(chan struct{})}
	granted, afterStop := r.firstGrants(a, controls)
	next.consent = r.broker.OpenWithin(a.walls, controls, a.taskID, granted)
	next.resources = &tools.RunResources{Watchdog: options.Watchdog, Home: string(options.Home), Profile: p.Profile, Knowledge: p.Knowledge, Images: p.Images, Key: options.Keys.Get}
	next.resources.BeforeWrite = r.changes.Writes(a.taskID).Before
	next.journal = journal.New(journal.Options{
		Store: options.Store, Control: controls, Secrets: p.secrets, TaskID: a.taskID, Run: a.number, Steps: a.steps, Replies: a.replies,
		Status: next.status, Spec: p.spec,
	})
	next.workspace = loop.NewWorkspace(loop.WorkspaceOptions{
		Pool: options.Desktops,
		Want: desktops.Want{
			TaskID: a.taskID, From: a.arrival.Display(), Private: p.Desktop == PrivateDesktop, Size: p.privateSize(), Profile: p.Profile, Client: p.role.client,
			Sandbox: next.sandboxOfDesktop(),
		},
		Control: controls, Journal: next.journal, Consent: next.consent, Config: p.config, Resources: next.resources, Dir: p.Dir, SendsInput: p.role.sendsInput,
		Pause: func(why string) { next.pause(why) },
	})
	permits := func(scope hitl.Scope) error { return cmp.Or(a.walls.Bars(scope), a.fleet.permits(scope)) }
	approval := loop.ApproverOptions{
		Consent: next.consent, Control: controls, Journal: next.journal, Title: p.title, Desktop: p.Desktop, Rehearse: p.Rehearse, AfterStop: afterStop,
		Limit: p.config.Clocks.Approval, Permits: permits, HoldInput: next.awaitApproval,
		Approved: func() { options.Registry.Approved(controls) },
	}
	// Any call can reach the logins of the desktop's profile, if only by looking.
	if p.Profile != "" {
		approval.Always = []hitl.Scope{hitl.Profile.Narrowed(p.Profile)}
	}
	next.executor = loop.NewExecutor(loop.ExecutorOptions{
		Journal: next.journal, Workspace: next.workspace, Approver: loop.NewApprover(approval), Inbox: &next.inbox, Tracker: p.role.tracker,
	})
	planning := p.role.newLoop(next)
	planning.Executor, planning.Clocks = next.executor, p.config.Clocks
	next.loop = loop.New(planning)
	return next
}

// firstGrants returns what a run holds from its start. afterStop says that an earlier stop has taken away what it was allowed up front.
func (r *Runner) firstGrants(a admission, controls *control.Run) (granted []hitl.Scope, afterStop bool) {
	if a.fleet.permits(hitl.Screen) == nil {
		granted = append(granted, hitl.Screen)
	}
	upFront := slices.Concat(a.plan.allow, slices.DeleteFunc(a.walls.Inside(), func(scope hitl.Scope) bool { return a.fleet.permits(scope) != nil }))
	// An MCP client is refused outright after a stop, by its latch.
	if len(upFront) > 0 && a.plan.role.client == nil && r.options.Registry.Hold(controls) {
		return granted, true
	}
	return append(granted, upFront...), false
}
