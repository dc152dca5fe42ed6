package fleet

import (
	"cmp"
	"context"
	"maps"
	"strings"
	"sync"

	"github.com/nats-io/nats.go/jetstream"

	"reins/hitl"
	"reins/store"
)

// words are the free text in a notice, a heartbeat or a result. They can hold a password that is
// not yet known to be one, so those of a sealed job are sealed too, for the members who may control it.
type words struct {
	Title    string        `json:"title,omitempty"`
	Step     string        `json:"step,omitempty"`
	Approval *hitl.Request `json:"approval,omitempty"`
	Detail   string        `json:"detail,omitempty"`
}

// storedWords are words in one of the two forms.
type storedWords struct {
	words
	// Sealed, unless it is nil, has the words. A view takes them out when they are first shown.
	Sealed *envelope `json:"sealed,omitempty"`
}

// sealWords puts words in the form that the job calls for.
func (a *assignment) sealWords(told words) storedWords {
	if a.Sealed == nil {
		return storedWords{words: told}
	}
	var readers map[string]publicKey
	a.worker.update(func() { readers = maps.Clone(a.readers) })
	sealed, _ := seal(told, a.wordsPurpose(), readers) // plain data cannot fail
	return storedWords{Sealed: sealed}
}

// watchReaders keeps up with the keys of those who may control the job. The channel is closed once it has the present ones.
func (a *assignment) watchReaders(ctx context.Context) <-chan struct{} {
	w, loaded := a.worker, make(chan struct{})
	done := sync.OnceFunc(func() { close(loaded) })
	if a.Sealed == nil {
		done()
		return loaded
	}
	var keys []string
	for _, name := range sortedSet([]string{ownerOf(a.ID)}, w.Operators) {
		keys = append(keys, join("worker", name))
	}
	go w.watch(ctx, keys, func(entry jetstream.KeyValueEntry) {
		if entry == nil {
			done()
			return
		}
		key := decoded[heartbeat](entry).Key
		w.update(func() { a.readers[strings.TrimPrefix(entry.Key(), "worker.")] = key })
	})
	return loaded
}

// read returns the words, or only its open ones if the rest were not sealed for this member.
func (v *view) read(r *storedWords, t turn) words {
	if r.Sealed != nil {
		if opened, err := unseal[words](r.Sealed.Data, r.Sealed.Keys[v.name], t.wordsPurpose(), v.keys); err == nil {
			r.words = opened
		}
		r.Sealed = nil
	}
	return r.words
}

// workersWords returns the latest that a turn's worker has said of it.
func (v *view) workersWords(t turn) words {
	r := v.tasks[t.ID][t.Turn]
	if ended := r.results[r.claim.Worker]; ended != nil {
		return v.read(&ended.storedWords, t)
	}
	if w := v.workers[r.claim.Worker]; w.Run != nil && w.Run.turn == t {
		return v.read(&w.Run.storedWords, t)
	}
	return words{}
}

// withWords fills in a task's text. That takes decrypting, so it is left to the tasks that are shown.
func (v *view) withWords(task Task) Task {
	// The submitter's title is not shown after the start, when the worker may have found a password in it.
	if task.Turn == 1 && (task.Worker == "" || task.Status == store.Queued) {
		first := v.tasks[task.ID][1].queued[task.Owner]
		task.Title = v.read(&first.storedWords, latestTurn(task)).Title
	}
	var told words
	for number := 1; number <= task.Turn; number++ {
		told = v.workersWords(turn{ID: task.ID, Turn: number})
		task.Title = cmp.Or(told.Title, task.Title)
	}
	if task.Status.Live() {
		task.Step, task.Approval = told.Step, told.Approval
	}
	task.Detail = cmp.Or(task.Detail, told.Detail)
	return task
}
