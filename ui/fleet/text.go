package fleet

import (
	"bytes"
	"cmp"
	"context"
	"strings"

	"github.com/nats-io/nats.go/jetstream"

	"reins/hitl"
	"reins/store"
)

// taskText is the free text in a notice, a heartbeat or a result. It can hold a password that is
// not yet known to be one, so a sealed job's text is sealed too, for the members who may control it.
type taskText struct {
	Title    string        `json:"title,omitempty"`
	Step     string        `json:"step,omitempty"`
	Approval *hitl.Request `json:"approval,omitempty"`
	// Picture is the approval's. It stands apart, as a member that cannot call the worker would look for it in its own log.
	Picture *hitl.Picture `json:"picture,omitempty"`
	Detail  string        `json:"detail,omitempty"`
}

// storedText is a taskText as the server has it: plain or sealed.
type storedText struct {
	taskText
	// Sealed, unless it is nil, has the text. A view decrypts it when it is first shown.
	Sealed *envelope `json:"sealed,omitempty"`
}

// sealText seals the text if the job is sealed.
func (a *assignment) sealText(told taskText) storedText {
	if a.Sealed == nil {
		return storedText{taskText: told}
	}
	sealed, _ := seal(a.reportSealer(), told) // plain data cannot fail
	return storedText{Sealed: sealed}
}

func (a *assignment) reportSealer() *sealer {
	a.readersMu.Lock()
	defer a.readersMu.Unlock()
	if a.sealer == nil {
		a.sealer = newSealer(a.textPurpose(), a.readers)
	}
	return a.sealer
}

// noteReader drops the sealer if the key is new, so that a reader's earlier key opens no later report.
func (a *assignment) noteReader(name string, key publicKey) {
	a.readersMu.Lock()
	defer a.readersMu.Unlock()
	if !bytes.Equal(a.readers[name], key) {
		a.readers[name], a.sealer = key, nil
	}
}

// watchReaders keeps up with the keys of those who may control the job. The channel is closed once it has the present ones.
func (a *assignment) watchReaders(ctx context.Context) <-chan struct{} {
	w := a.worker
	if a.Sealed == nil {
		loaded := make(chan struct{})
		close(loaded)
		return loaded
	}
	var keys []string
	for _, name := range sortedSet([]string{ownerOf(a.ID)}, w.Operators) {
		keys = append(keys, join("worker", name))
	}
	noteKey := func(entry jetstream.KeyValueEntry) {
		a.noteReader(strings.TrimPrefix(entry.Key(), "worker."), decoded[heartbeat](entry).Key)
	}
	return w.followAll(ctx, watch{activity: watchingKeys, handle: noteKey, failed: func(err error) { a.fail(watchingKeys, err) }}, keys...)
}

// read returns the text, or only its plain part if the rest was not sealed for this member.
func (v *view) read(r *storedText, t turn) taskText {
	if r.Sealed != nil {
		if opened, err := unseal[taskText](r.Sealed.Data, r.Sealed.Keys[v.name], t.textPurpose(), v.keys); err == nil {
			r.taskText = opened
		}
		r.Sealed = nil
	}
	return r.taskText
}

// latestText returns the latest that a turn's worker has said of it.
func (v *view) latestText(t turn) taskText {
	r := v.tasks[t.ID][t.Turn]
	if ended := r.results[r.claim.Worker]; ended != nil {
		return v.read(&ended.storedText, t)
	}
	if w := v.workers[r.claim.Worker]; w.Run != nil && w.Run.turn == t {
		return v.read(&w.Run.storedText, t)
	}
	return taskText{}
}

// withText fills in a task's text. That takes decrypting, so it is left to the tasks that are shown.
func (v *view) withText(task Task) Task {
	// The submitter's title is not shown after the start, when the worker may have found a password in it.
	if task.Turn == 1 && (task.Worker == "" || task.Status == store.Queued) {
		first := v.tasks[task.ID][1].queued[task.Owner]
		task.Title = v.read(&first.storedText, latestTurn(task)).Title
	}
	var told taskText
	for number := 1; number <= task.Turn; number++ {
		told = v.latestText(turn{ID: task.ID, Turn: number})
		task.Title = cmp.Or(told.Title, task.Title)
	}
	if task.Status.Live() {
		task.Step, task.Approval = told.Step, told.Approval
	}
	task.Detail = cmp.Or(task.Detail, told.Detail)
	return task
}
