package fleet

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"reins/agent"
	"reins/agent/journal"
	"reins/store"
	"reins/ui/fleet/fleetinfo"
)

// WorkerLost is the reason of a task whose worker fell silent, or was restarted, in the middle of it.
const WorkerLost = "worker_lost"

// maxListed is how many ended tasks an overview has.
const maxListed = 50

type (
	// Overview is the fleet as this member sees it.
	Overview = fleetinfo.Overview
	// Worker is one member.
	Worker = fleetinfo.Worker
	// Task is a task's latest turn.
	Task = fleetinfo.Task
)

func latestTurn(t Task) turn { return turn{ID: t.ID, Turn: t.Turn} }

// view mirrors the bucket. It begins when somebody first looks, so a member that only works never loads it.
type view struct {
	begin   sync.Once
	changed broadcast
	// name and keys are the member's own.
	name string
	keys keyPair

	mu         sync.Mutex
	loaded     bool
	revision   uint64
	workers    map[string]seenWorker
	tasks      map[string]map[int]*record // by ID and turn
	lastWrites map[string]uint64          // the revision of the last entry about each task
	bulkStops  map[bulkStop]uint64        // the last job that each covers
}

func (v *view) init(name string, keys keyPair) {
	v.name, v.keys, v.lastWrites = name, keys, map[string]uint64{}
	v.workers, v.tasks, v.bulkStops = map[string]seenWorker{}, map[string]map[int]*record{}, map[bulkStop]uint64{}
}

type seenWorker struct {
	heartbeat
	at time.Time
}

func (w seenWorker) alive() bool { return !w.Left && time.Since(w.at) < w.validFor() }

// fellSilentInRun reports whether its last heartbeat, within the past hour, showed a run.
func (w seenWorker) fellSilentInRun() bool {
	return !w.Left && w.Run != nil && time.Since(w.at) < time.Hour
}

func (w seenWorker) serves(name, target string) bool {
	return target == Any || target == name || slices.Contains(w.Labels, target)
}

// record is all that members have written of one turn. Whose entries count is decided when it is read.
type record struct {
	queued    map[string]*queued // by caller
	openTitle string             // as every member can read it
	at        time.Time
	stoppers  []string
	claim     claim
	claimedAt time.Time
	results   map[string]*result // by worker
}

func (v *view) record(t turn) *record {
	if v.tasks[t.ID] == nil {
		v.tasks[t.ID] = map[int]*record{}
	}
	if v.tasks[t.ID][t.Turn] == nil {
		v.tasks[t.ID][t.Turn] = &record{queued: map[string]*queued{}, results: map[string]*result{}}
	}
	return v.tasks[t.ID][t.Turn]
}

func decoded[T any](entry jetstream.KeyValueEntry) (value T) {
	_ = json.Unmarshal(entry.Value(), &value) // a malformed entry counts as empty
	return value
}

func (v *view) apply(entry jetstream.KeyValueEntry) {
	defer v.changed.notify()
	v.mu.Lock()
	defer v.mu.Unlock()
	if entry == nil {
		v.loaded = true
		return
	}
	// Clocks may differ, so the server's time is used only for entries from before the watch began.
	at := time.Now()
	if !v.loaded {
		at = entry.Created()
	} else if entry.Revision() <= v.revision {
		return
	}
	v.revision = max(v.revision, entry.Revision())
	parts := strings.Split(entry.Key(), ".")
	if len(parts) < 2 {
		return
	}
	kind, name, isStop := parts[0], parts[1], string(entry.Value()) == stopValue
	if stop, upTo, valid := bulkStopOf(parts); valid && isStop {
		v.bulkStops[stop] = max(v.bulkStops[stop], upTo)
	}
	t, isTurn := turnOf(parts[len(parts)-2:])
	if isTurn {
		v.lastWrites[t.ID] = entry.Revision()
	}
	switch {
	case kind == "worker":
		v.workers[name] = seenWorker{decoded[heartbeat](entry), at}
		if run := v.workers[name].Run; run != nil {
			v.lastWrites[run.ID] = entry.Revision()
		}
	case !isTurn:
	case kind == "task":
		notice, r := decoded[queued](entry), v.record(t)
		r.queued[name], r.at = &notice, entry.Created()
		if name == ownerOf(t.ID) {
			r.openTitle = notice.Title
		}
	case kind == "stop" && isStop:
		v.record(t).stoppers = append(v.record(t).stoppers, name)
	case kind == "claim":
		v.record(t).claim, v.record(t).claimedAt = decoded[claim](entry), at
	case kind == "result":
		v.record(t).results[name] = new(decoded[result](entry))
	}
}

// readView calls read once the view has all that was written up to a revision.
func (m *Member) readView(ctx context.Context, revision uint64, read func(*view)) error {
	if err := m.ready(ctx); err != nil {
		return err
	}
	v := &m.view
	v.begin.Do(func() { go m.follow(m.connected, watch{activity: watchingFleet, pattern: ">", handle: v.apply}) })
	for late := time.After(2 * callLimit); ; {
		changed := v.changed.wait()
		v.mu.Lock()
		if v.loaded && v.revision >= revision {
			defer v.mu.Unlock()
			read(v)
			return nil
		}
		v.mu.Unlock()
		select {
		case <-changed:
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-late:
			return &agent.Refusal{Kind: agent.NotNow, Err: fmt.Errorf("the fleet's server does not answer: %w", cmp.Or(m.faults.latest(watchingFleet), context.DeadlineExceeded))}
		}
	}
}

// readLatestView is readView, for all that the server has at this moment.
func (m *Member) readLatestView(ctx context.Context, read func(*view)) error {
	revision, err := m.lastIn(ctx, "KV_"+bucketName)
	if err != nil {
		return err
	}
	return m.readView(ctx, revision, read)
}

// readNow calls read at once, however far behind the view is.
func (v *view) readNow(read func(*view)) {
	v.mu.Lock()
	defer v.mu.Unlock()
	read(v)
}

// acceptsOrders reports whether the worker that has a task, or else every one that might take it, would obey the caller.
func (v *view) acceptsOrders(caller string, t Task) bool {
	agree := caller == t.Owner
	for name, w := range v.workers {
		if caller != t.Owner && (name == t.Worker || t.Worker == "" && w.serves(name, t.On)) {
			agree = mayControl(caller, t.ID, name, w.Operators)
			if !agree {
				return false
			}
		}
	}
	return agree
}

// task returns a task's latest turn that somebody with a right to has queued. withText adds its text.
func (v *view) task(id, viewer string) (latest Task, found bool) {
	for number := 1; v.tasks[id][number] != nil; number++ {
		r, next := v.tasks[id][number], Task{}
		for caller, q := range r.queued {
			if caller == ownerOf(id) || found && v.acceptsOrders(caller, latest) {
				next = Task{ID: id, Turn: number, Title: cmp.Or(latest.Title, r.openTitle), Owner: ownerOf(id), On: q.On, Worker: r.claim.Worker, CreatedAt: r.at}
				v.resolveStatus(&next, r, caller)
			}
		}
		if next.ID == "" {
			break
		}
		latest, found = next, true
	}
	latest.Yours = found && v.acceptsOrders(viewer, latest)
	return latest, found
}

// resolveStatus works out how a turn stands.
func (v *view) resolveStatus(t *Task, r *record, queuedBy string) {
	w, justClaimed := v.workers[t.Worker], time.Since(r.claimedAt) < leaseLength
	if ended := r.results[t.Worker]; ended != nil {
		t.Status, t.Reason = ended.Status, ended.Reason
		return
	}
	t.Status = store.Queued
	switch {
	case t.Worker == "":
		stoppers := slices.Clone(r.stoppers)
		sequence := r.queued[queuedBy].Sequence
		for stop, upTo := range v.bulkStops {
			if sequence != 0 && sequence <= upTo && stop.isFor(queuedBy) {
				stoppers = append(stoppers, stop.caller)
			}
		}
		if at := slices.IndexFunc(stoppers, func(caller string) bool { return v.acceptsOrders(caller, *t) }); at >= 0 {
			t.Outcome = journal.OutcomeOf(stoppedBy(stoppers[at]))
		} else if v.needsSubmitter(r.queued[queuedBy], queuedBy) {
			t.Detail = "waits for " + queuedBy + " to come online: it was sealed before its worker joined"
		} else {
			t.Detail = v.whyWaiting(t.On)
		}
	case !justClaimed && (!w.alive() || w.InstanceID != r.claim.InstanceID):
		t.Outcome = store.Outcome{Status: store.Failed, Reason: WorkerLost, Detail: "the worker " + t.Worker + " was lost in the middle of the task, which is not run again"}
	case w.Run != nil && w.Run.turn == latestTurn(*t):
		// Only the result says that it has ended, and why.
		t.Status = store.Running
		if w.Run.Status.Live() {
			t.Status = w.Run.Status
		}
	}
}

// isSuspended follows a worker's name.
const isSuspended = "takes no tasks since a stop there, until somebody at that machine lets it go on"

// whyWaiting says what keeps the workers that serve a target from taking a task, unless they are only busy.
func (v *view) whyWaiting(target string) string {
	var problems []string
	online := false
	for name, w := range v.workers {
		if !w.alive() || !w.serves(name, target) {
			continue
		}
		online = true
		if w.Suspended {
			problems = append(problems, "the worker "+name+" "+isSuspended)
		} else if w.Problem != "" {
			problems = append(problems, name+" "+w.Problem)
		}
	}
	if !online {
		return fmt.Sprintf("no worker is online for %q", target)
	}
	slices.Sort(problems)
	return strings.Join(problems, "; ")
}

// Overview lists the workers, the live tasks, and the latest that have ended.
func (m *Member) Overview(ctx context.Context) Overview {
	o := Overview{Name: m.Name, Suspended: m.Suspended(), Unconfirmed: m.unconfirmed(), Workers: []Worker{}, Tasks: []Task{}}
	err := m.readView(ctx, 0, func(v *view) {
		for _, name := range slices.Sorted(maps.Keys(v.workers)) {
			described := v.workers[name].describe(name)
			if name == m.Name {
				described.Problem = m.faults.String() // its heartbeats may be what fails
			}
			o.Workers = append(o.Workers, described)
		}
		o.Tasks = v.listed()
	})
	if err != nil {
		o.Problem = err.Error()
	}
	return o
}

// newestFirst returns the tasks of the members for whom wanted is true, without their text.
func (v *view) newestFirst(wanted func(owner string) bool) (all []Task) {
	for id := range v.tasks {
		if !wanted(ownerOf(id)) {
			continue
		}
		task, found := v.task(id, v.name)
		if found && time.Since(task.CreatedAt) > waitsFor {
			delete(v.tasks, id) // as the server has
			delete(v.lastWrites, id)
		} else if found {
			all = append(all, task)
		}
	}
	slices.SortFunc(all, func(a, b Task) int { return b.CreatedAt.Compare(a.CreatedAt) })
	return all
}

// listed returns the live tasks and the latest that have ended, newest first.
func (v *view) listed() []Task {
	all := v.newestFirst(func(string) bool { return true })
	shown, ended := []Task{}, 0
	for _, task := range all {
		if !task.Status.Live() {
			ended++
		}
		if task.Status.Live() || ended <= maxListed {
			shown = append(shown, v.withText(task))
		}
	}
	return shown
}

func (w seenWorker) describe(name string) Worker {
	described := Worker{Name: name, State: "idle", Labels: w.Labels, Allow: w.Allow, NeedsSandbox: w.Sandbox}
	if w.alive() {
		described.Problem = w.Problem
	}
	switch {
	case !w.alive():
		described.State = "offline"
	case w.Suspended:
		described.State = "suspended"
	case w.Run != nil:
		described.State = "busy"
	}
	return described
}
