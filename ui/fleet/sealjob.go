package fleet

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/nats-io/nats.go"

	"reins/agent"
)

// Nobody can tell beforehand which words of a goal or a script will be typed into a password field.
// So a job is sealed whole, for its submitter and for the workers that may take it. A worker that
// joins later gets the key from the submitter, once it has claimed the job.

// hiddenTitle stands for a goal where it cannot be read.
const hiddenTitle = "A goal for a model"

var errNotATask = errors.New("it is not of a task's form")

// audience is who may read a job, and who its title.
type audience struct {
	workers, operators map[string]publicKey
	// keyless names an online worker of a version that cannot read a sealed job, if there is one.
	keyless string
}

func (v *view) audience(target string) audience {
	a := audience{workers: map[string]publicKey{}, operators: map[string]publicKey{}}
	for name, w := range v.workers {
		switch {
		case !w.serves(name, target):
		case w.Key != nil:
			a.workers[name] = w.Key
			for _, operator := range w.Operators {
				a.operators[operator] = v.workers[operator].Key
			}
		case w.alive():
			a.keyless = name
		}
	}
	return a
}

// mayHoldSecrets is false for a script that declares none. Words for a model have no way to declare one.
func (c content) mayHoldSecrets() bool {
	if c.Request != nil {
		return c.Request.Goal != "" || len(c.Request.Secrets) > 0
	}
	return c.FollowUp.Text != "" || len(c.FollowUp.Secrets) > 0 || c.FollowUp.Again != nil && len(c.FollowUp.Again.Secrets) > 0
}

// asksForSandbox is a reason to seal too: a worker that cannot read a sealed job would not know the field, and would run the task unconfined.
func (c content) asksForSandbox() bool { return c.Request != nil && c.Request.Sandbox }

// sealJob returns a job and its notice as the server may store them.
func (m *Member) sealJob(ctx context.Context, open job, notice queued) (job, queued, error) {
	var readers audience
	if err := m.readView(ctx, 0, func(v *view) { readers = v.audience(notice.On) }); err != nil {
		return job{}, queued{}, err
	}
	delete(readers.workers, m.Name)
	switch {
	case !open.mayHoldSecrets() && !open.asksForSandbox() && (len(readers.workers) == 0 && notice.On != m.Name || readers.keyless != ""):
		// Sealed, it could not run without this member.
		return open, notice, nil
	case readers.keyless != "":
		return job{}, queued{}, &agent.Refusal{Kind: agent.NotNow,
			Err: fmt.Errorf("the worker %s has an older reins, which knows neither sealed tasks nor the sandbox: upgrade it", readers.keyless)}
	}
	readers.workers[m.Name], readers.operators[m.Name] = m.keys.public, m.keys.public
	sealed := job{turn: open.turn}
	var err, titleErr error
	sealed.Sealed, err = seal(newSealer(open.jobPurpose(), readers.workers), open.content)
	notice.Readers = slices.Sorted(maps.Keys(readers.workers))
	if open.Request != nil {
		// An older worker that comes online later fails an empty request. With none, it would drop the job unseen.
		sealed.Request = &agent.Request{}
		if open.Request.Steps == nil {
			notice.Sealed, titleErr = seal(newSealer(open.textPurpose(), readers.operators), taskText{Title: notice.Title})
			notice.Title = hiddenTitle
		}
	}
	return sealed, notice, errors.Join(err, titleErr)
}

// unsealWith replaces a sealed job's content with the real one.
func (a *assignment) unsealWith(wrapped []byte) error {
	data, err := unseal[json.RawMessage](a.Sealed.Data, wrapped, a.jobPurpose(), a.worker.keys)
	if err != nil {
		return err
	}
	var opened content
	a.malformed = decodeWhole(bytes.NewReader(data), &opened)
	if a.malformed == nil && !opened.matches(a.turn) {
		a.malformed = errNotATask
	}
	if a.malformed == nil {
		a.content, a.readable = opened, true
	}
	return nil
}

// canBeRead reports whether the job is open to this worker, or its submitter is there to open it.
func (a *assignment) canBeRead() bool {
	a.readable = a.Sealed == nil
	if a.readable || a.unsealWith(a.Sealed.Keys[a.worker.Name]) == nil {
		return true
	}
	ctx, cancel := context.WithTimeout(a.worker.ctx, confirmWait)
	defer cancel()
	_, err := a.worker.ask(ctx, a.caller, order{Do: doPing})
	// The submitter's own listing says it if the submitter is offline.
	if !errors.Is(err, nats.ErrNoResponders) {
		_ = a.worker.note(fetchingKey, err)
	}
	return err == nil
}

// fetchKey has the submitter open a claimed job that was not sealed for this worker.
func (a *assignment) fetchKey(ctx context.Context) error {
	w := a.worker
	told, err := w.ask(ctx, a.caller, order{Do: doKey, turn: a.turn, Key: a.Sealed.Keys[a.caller], For: w.keys.public})
	if err == nil {
		err = a.unsealWith(told.Key)
	}
	if err != nil {
		return fmt.Errorf("the task is sealed, and %s, who queued it, did not give %s its key: %w", a.caller, w.Name, err)
	}
	return nil
}

// giveKey is the submitter's side of fetchKey. The purpose ties the key to the turn that the worker has claimed.
func (m *Member) giveKey(worker string, o order) (answer, error) {
	ctx, cancel := context.WithTimeout(m.connected, callLimit)
	defer cancel()
	if err := m.ready(ctx); err != nil {
		return answer{}, err
	}
	var claimed claim
	if entry, err := m.bucket.Get(ctx, join("claim", o.key())); err == nil {
		_ = json.Unmarshal(entry.Value(), &claimed) // a malformed entry claims nothing
	}
	if claimed.Worker != worker {
		return answer{}, fmt.Errorf("%s has not claimed task %s", worker, o.ID)
	}
	key, err := m.keys.unwrap(o.Key, o.jobPurpose())
	if err != nil {
		return answer{}, fmt.Errorf("%s has another %s than when it queued the task: start the task again", m.Name, keyFile)
	}
	wrapped, err := o.For.wrap(key, o.jobPurpose())
	return answer{Key: wrapped}, err
}

// needsSubmitter reports whether a job waits only because the workers that are online for it cannot read it.
func (v *view) needsSubmitter(q *queued, submitter string) (needs bool) {
	if q.Readers == nil || v.workers[submitter].alive() {
		return false
	}
	for name, w := range v.workers {
		if w.alive() && w.serves(name, q.On) {
			if slices.Contains(q.Readers, name) {
				return false
			}
			needs = true
		}
	}
	return needs
}
