package fleet

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"

	"reins/ui/fleet/fleetinfo"
)

// The server lets a worker answer each order once, with one message of a limited size. Some answers take
// longer than an order may, or are larger. The worker keeps those, and the caller fetches them in parts.
const (
	// partWait is how long a worker waits for its answer before it has the caller ask again.
	partWait = callLimit / 2
	// answerKeptFor is how long a finished answer waits for a caller that may have gone.
	answerKeptFor  = time.Minute
	maxLongAnswers = 32
	// maxAnswerBytes has room for the largest response in base64.
	maxAnswerBytes = 2 * fleetinfo.MaxResponseBytes
)

// askAtLength is ask for an order whose answer may come in parts.
func (m *Member) askAtLength(ctx context.Context, worker string, o order) (answer, error) {
	var encoded []byte
	for {
		told, err := m.ask(ctx, worker, o)
		encoded = append(encoded, told.Part...)
		switch {
		case err != nil || told.More == "" && len(encoded) == 0:
			return told, err
		case len(encoded) > maxAnswerBytes:
			return answer{}, fmt.Errorf("the answer is too long to send: look at the task on %s", worker)
		case told.More == "":
			return decodeAnswer(encoded)
		}
		o = order{Do: doMore, turn: o.turn, More: told.More}
	}
}

// longAnswers are those that a worker has not sent whole.
type longAnswers struct {
	mu     sync.Mutex
	byName map[string]*longAnswer
}

type longAnswer struct {
	caller string
	// done is closed once whole and rest are set.
	done  chan struct{}
	whole *answer // nil once a part has been sent
	rest  []byte
}

// begin starts the work, and returns the name by which its caller fetches the answer.
func (l *longAnswers) begin(caller string, work func() answer) (string, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.byName) >= maxLongAnswers {
		return "", errors.New("the worker is busy: try again")
	}
	name, long := rand.Text(), &longAnswer{caller: caller, done: make(chan struct{})}
	l.byName[name] = long
	go func() {
		long.whole = new(work())
		long.rest, _ = json.Marshal(long.whole) // plain data cannot fail
		close(long.done)
		time.AfterFunc(answerKeptFor, func() { l.forget(name) })
	}()
	return name, nil
}

func (l *longAnswers) forget(name string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.byName, name)
}

// next returns the answer itself if it has at most size bytes, or else its next part, or only that there is more to come.
func (l *longAnswers) next(name, caller string, size int) (answer, error) {
	l.mu.Lock()
	long := l.byName[name]
	l.mu.Unlock()
	if long == nil || long.caller != caller {
		return answer{}, errors.New("the worker no longer has its answer: ask again")
	}
	select {
	case <-long.done:
	case <-time.After(partWait):
		return answer{More: name}, nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	whole, rest := long.whole, long.rest
	if len(rest) > size {
		long.whole, long.rest = nil, rest[size:]
		return answer{Part: rest[:size], More: name}, nil
	}
	delete(l.byName, name)
	long.whole, long.rest = nil, nil // its timer keeps it from being freed
	if whole != nil {
		return *whole, nil
	}
	return answer{Part: rest}, nil
}

// answerAtLength begins work whose answer may come in parts.
func (w *worker) answerAtLength(caller string, work func() (answer, error)) (answer, error) {
	name, err := w.longAnswers.begin(caller, func() answer { return w.sign(work()) })
	if err != nil {
		return answer{}, err
	}
	return w.nextPart(name, caller)
}

func (w *worker) nextPart(name, caller string) (answer, error) {
	// Base64 takes four bytes for three.
	return w.longAnswers.next(name, caller, int(w.conn.MaxPayload())*2/3)
}
