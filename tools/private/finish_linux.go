package private

import (
	"context"
	"fmt"
	"slices"
	"time"

	"reins/control"
	"reins/tools/desktop"
)

const (
	pollEvery = 30 * time.Millisecond
	// Programs are idle once at most maxBusyPolls of the last idlePolls found
	// them at work, which leaves room for a blinking cursor.
	idlePolls, maxBusyPolls = 10, 2
	// patience is how long an idle program gets to end, as it may be waiting for a timer or the network.
	patience = 5 * time.Second
	// busyLimit is when windows are asked to close though their programs are at work, as an animation never ends.
	busyLimit = 10 * time.Second
	// finishLimit bounds the whole wait.
	finishLimit = time.Minute
)

// activity is what goes on on a desktop at one moment.
type activity struct {
	windows []window
	// windowless names the programs that have no window, and jobs the commands that run in terminals.
	windowless, jobs   []string
	busy, terminalBusy bool
}

type window struct {
	desktop.Window
	// listens says that it takes requests to close.
	listens       bool
	dialog, modal bool
}

func (a activity) empty() bool { return len(a.windows)+len(a.windowless) == 0 }

// monitor polls a desktop's activity. Its times leave out the gaps between polls, such as a pause.
type monitor struct {
	look func(context.Context) (activity, error)

	now              activity
	elapsed, idleFor time.Duration
	terminalBusyAt   time.Duration // the value of elapsed when a terminal was last at work
	recent           []bool        // whether each of the last polls found work
}

func (m *monitor) poll(ctx context.Context) error {
	began := time.Now()
	if m.elapsed > 0 {
		if err := control.Sleep(ctx, pollEvery); err != nil {
			return err
		}
	}
	now, err := control.Abandonable(ctx, func() (activity, error) { return m.look(ctx) })
	if err != nil {
		return err
	}
	took := max(time.Since(began), time.Nanosecond)
	m.now, m.elapsed, m.idleFor = now, m.elapsed+took, m.idleFor+took
	m.recent = append(m.recent[max(0, len(m.recent)-idlePolls+1):], now.busy)
	if now.terminalBusy {
		m.terminalBusyAt = m.elapsed
	}
	if m.busy() {
		m.idleFor = 0
	}
	return nil
}

func (m *monitor) busy() bool {
	count := 0
	for _, busy := range m.recent {
		if busy {
			count++
		}
	}
	return count > maxBusyPolls
}

func (m *monitor) idle() bool { return len(m.recent) == idlePolls && !m.now.busy && !m.busy() }

// restart forgets that the programs were idle, once they have been given something to do.
func (m *monitor) restart() { m.recent, m.idleFor = nil, 0 }

// awaitIdle returns once the programs have done what they were told, or after busyLimit.
func (m *monitor) awaitIdle(ctx context.Context) error {
	for {
		err := m.poll(ctx)
		if err != nil || m.now.empty() || m.idle() || m.elapsed >= busyLimit {
			return err
		}
	}
}

// finisher lets a desktop's programs finish, and asks their windows to close.
type finisher struct {
	monitor
	askToClose func(context.Context, desktop.WindowID) error

	asked map[desktop.WindowID]request
	// cutShort describes the work that was under way when windows were asked to close.
	cutShort []string
}

// request is the latest one that a window was sent.
type request struct {
	pid       int
	whileBusy bool
}

func (f *finisher) finish(ctx context.Context) (Unfinished, error) {
	f.asked = map[desktop.WindowID]request{}
	for {
		if err := control.AwaitResume(ctx); err != nil {
			return Unfinished{}, err
		}
		if err := f.poll(ctx); err != nil {
			return Unfinished{}, err
		}
		toAsk := slices.DeleteFunc(slices.Clone(f.now.windows), func(w window) bool { return !f.wantsRequest(w) })
		switch {
		case f.now.empty(), f.elapsed >= finishLimit, len(toAsk) == 0 && f.nothingMoreWillEnd():
			return f.unfinished(), nil
		case len(toAsk) > 0 && f.readyToAsk():
			if err := f.ask(ctx, toAsk); err != nil {
				return Unfinished{}, err
			}
		}
	}
}

// wantsRequest leaves out dialogs: to close one is to answer it, and the answer is not ours to give.
func (f *finisher) wantsRequest(w window) bool {
	if !w.listens || f.isDialog(w) || f.awaitsAnswer(w) {
		return false
	}
	// A program that was saving may have dropped the first request.
	last, asked := f.asked[w.ID]
	return !asked || last.whileBusy && f.idle()
}

func (f *finisher) isDialog(w window) bool { return w.dialog || f.isReply(w) }

// isReply reports whether a program opened the window after it was asked to close, as with "Save changes?".
func (f *finisher) isReply(w window) bool {
	if _, asked := f.asked[w.ID]; asked || w.dialog {
		return false
	}
	for _, request := range f.asked {
		if request.pid == w.PID {
			return true
		}
	}
	return false
}

// awaitsAnswer reports whether the window's program has put a question.
func (f *finisher) awaitsAnswer(w window) bool {
	return slices.ContainsFunc(f.now.windows, func(other window) bool { return other.PID == w.PID && (other.modal || f.isReply(other)) })
}

// readyToAsk is more patient with a terminal, which closes at once and kills its command.
func (f *finisher) readyToAsk() bool {
	if len(f.now.jobs) > 0 {
		return f.idleFor >= patience
	}
	return f.idle() || f.elapsed-f.terminalBusyAt >= busyLimit
}

func (f *finisher) nothingMoreWillEnd() bool {
	mayClose := func(w window) bool { return w.listens && !f.awaitsAnswer(w) }
	stuck := len(f.now.windowless) == 0 && !slices.ContainsFunc(f.now.windows, mayClose)
	return f.idleFor >= patience || stuck && f.idle()
}

func (f *finisher) ask(ctx context.Context, windows []window) error {
	f.cutShort = append(f.cutShort, f.now.jobs...)
	for _, w := range windows {
		if err := f.askToClose(ctx, w.ID); err != nil {
			return err
		}
		f.asked[w.ID] = request{pid: w.PID, whileBusy: !f.idle()}
	}
	f.restart()
	return nil
}

func (f *finisher) unfinished() Unfinished {
	left := Unfinished{Programs: slices.Concat(f.cutShort, f.now.jobs, f.now.windowless)}
	slices.Sort(left.Programs)
	left.Programs = slices.Compact(left.Programs)
	for _, w := range f.now.windows {
		left.Windows = append(left.Windows, nameOf(w))
	}
	return left
}

func nameOf(w window) string {
	if w.Title == "" {
		return fmt.Sprintf("an untitled window of %.100q", w.App)
	}
	return fmt.Sprintf("%q", w.Title)
}
