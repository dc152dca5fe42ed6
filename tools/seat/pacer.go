package seat

import (
	"context"
	"fmt"
	"time"

	"reins/control"
	"reins/tools/desktop"
	"reins/tools/desktop/intake"
)

const (
	// maxQueued is how many presses may wait for an application to handle them.
	// It leaves room, within the 16 that may follow a stop, for those sent while the stop is on its way.
	maxQueued = 12
	// unconfirmedPause follows each batch of presses to a window that cannot confirm that it has read them.
	unconfirmedPause = 3 * time.Millisecond
	// busyLimit is how long a window may stay silent before its action fails.
	busyLimit = 30 * time.Second
	// terminalLimit is how long input may lie unread in a terminal before its action fails.
	terminalLimit = time.Minute
	// surveyInterval spares a run of short steps from looking for the application's terminals at each.
	surveyInterval = 50 * time.Millisecond
	// explainAfter is how long a wait lasts before the person is told of it.
	explainAfter = time.Second
)

var errTerminalBusy = fmt.Errorf("the program in the terminal has not read its input for %.0f s; "+
	"what was sent last still waits there, and ctrl+c discards it", terminalLimit.Seconds())

// pacer holds one attempt's presses back until the window has handled the earlier ones, as a stop could not take them back.
type pacer struct {
	session *Session
	pass    *control.Pass
	window  desktop.WindowID
	// maxBacklog is how far behind the window's terminal may be when a press is sent.
	maxBacklog intake.Backlog

	attached bool
	pressed  bool
	relay    *func(context.Context) // nil until it has been looked for
}

// beforePress waits if the window has fallen behind, and counts the press.
func (p *pacer) beforePress(isEnter bool) error {
	queue := &p.session.seat.queue
	queue.mu.Lock()
	defer queue.mu.Unlock()
	first := !p.pressed
	p.pressed = true
	p.attach(queue)
	var err error
	if queue.presses >= queue.batch(p.session.desk) || queue.lineEnded {
		err = p.drain(queue, unconfirmedPause, p.maxBacklog)
	} else if first || queue.presses == 0 {
		err = p.awaitTerminal(queue, p.maxBacklog)
	}
	if err != nil {
		return err
	}
	queue.presses++
	queue.lineEnded = isEnter && queue.survey(0)
	return nil
}

// catchUp waits until the window has handled every press, but not for a command that they started.
// A window that cannot confirm this gets pause instead.
func (p *pacer) catchUp(pause time.Duration) error {
	queue := &p.session.seat.queue
	queue.mu.Lock()
	defer queue.mu.Unlock()
	p.attach(queue)
	return p.drain(queue, pause, max(p.maxBacklog, intake.Running))
}

// catchUpIfBehind does nothing if there has been no press since the window last caught up.
func (p *pacer) catchUpIfBehind() error {
	queue := &p.session.seat.queue
	queue.mu.Lock()
	behind := queue.presses > 0
	queue.mu.Unlock()
	if !behind {
		return nil
	}
	return p.catchUp(0)
}

// awaitRemap waits until the window knows of a change of the keymap. Tk looks up all the keys that it has read before it turns to
// such a change. Chromium hears of it on a second connection, which it is sure to have read only when it has answered twice.
func (p *pacer) awaitRemap() error {
	ctx, cancel := withBusyLimit(p.pass, busyLimit)
	defer cancel()
	for range 2 {
		told, err := p.session.desk.CatchUp(ctx, p.window)
		if err != nil {
			return err
		}
		if !told {
			return p.catchUp(0)
		}
	}
	return nil
}

// quirks returns those of the window's toolkit.
func (p *pacer) quirks() intake.Quirks {
	queue := &p.session.seat.queue
	queue.mu.Lock()
	defer queue.mu.Unlock()
	p.attach(queue)
	return queue.quirks
}

// attach points the queue at the attempt's window.
func (p *pacer) attach(queue *inputQueue) {
	if p.attached {
		return
	}
	p.attached = true
	pid, inputMethod := processOf(p.session.desk, p.window), inputMethodOf(p.session.desk)
	if queue.app == nil || queue.window != p.window || queue.pid != pid || queue.inputMethod != inputMethod {
		queue.window, queue.pid, queue.inputMethod = p.window, pid, inputMethod
		queue.app, queue.quirks = intake.FollowThrough(pid, inputMethod), intake.Quirks{}
		// The remedies need keys that only X11 is sure to carry.
		if _, isX11 := p.session.desk.(desktop.InputMethodFinder); isX11 {
			queue.quirks = intake.QuirksOf(pid, inputMethod != 0)
		}
		queue.presses, queue.lineEnded, queue.surveyed = 0, false, time.Time{}
	}
	// A shortcut, or the person between two runs, may have switched away from the terminal tab in which presses wait.
	sameTab := queue.presses > 0 && queue.session == p.session && p.maxBacklog < intake.Unread
	if queue.survey(surveyInterval) && !sameTab {
		queue.app.IgnoreUnread()
	}
	queue.session = p.session
}

func (p *pacer) drain(queue *inputQueue, pause time.Duration, maxBacklog intake.Backlog) error {
	err := p.explainIfSlow("waiting for the window to take in what was sent", func() error {
		return catchUp(p.pass, p.session.desk, p.window, queue.app, busyLimit, pause)
	})
	if err == nil {
		err = p.awaitRelay()
	}
	if err == nil {
		err = p.awaitTerminal(queue, maxBacklog)
	}
	// After an interruption the presses are still queued, so keep the count. After a
	// failure reset it, so that the next action, such as ctrl+c, can reach the window.
	if p.pass.Err() == nil {
		queue.presses, queue.lineEnded = 0, false
	}
	return err
}

func (p *pacer) awaitTerminal(queue *inputQueue, maxBacklog intake.Backlog) error {
	return p.explainIfSlow("waiting for the program in the terminal to read its input", func() error {
		ready, err := poll(p.pass, terminalLimit, func() (bool, error) { return queue.app.Backlog() <= maxBacklog, nil })
		if err == nil && !ready {
			queue.presses, queue.lineEnded = 0, false
			return errTerminalBusy
		}
		return err
	})
}

// explainIfSlow tells the person the reason for a wait that lasts longer than explainAfter.
func (p *pacer) explainIfSlow(reason string, wait func() error) error {
	held := p.session.options.Held
	if held == nil {
		return wait()
	}
	told := make(chan struct{})
	timer := time.AfterFunc(explainAfter, func() {
		held(reason)
		close(told)
	})
	err := wait()
	if !timer.Stop() {
		<-told
		held("")
	}
	return err
}

// awaitRelay waits for the keys that the window has read but holds back.
func (p *pacer) awaitRelay() error {
	if p.isRelayed() {
		(*p.relay)(p.pass)
	}
	return context.Cause(p.pass)
}

// isRelayed reports whether the window holds keys back.
func (p *pacer) isRelayed() bool {
	if relayOf := p.session.seat.RelayOf; p.relay == nil && relayOf != nil && p.window != desktop.NoWindow {
		window, _ := p.session.desk.Describe(p.window) // a closed window has no process
		p.relay = new(relayOf(p.pass, window.PID))
	}
	return p.relay != nil && *p.relay != nil
}

// processOf returns 0 if the window's process is not known.
func processOf(desk desktop.Desktop, id desktop.WindowID) int {
	if id == desktop.NoWindow {
		return 0
	}
	if finder, ok := desk.(desktop.ProcessFinder); ok {
		return finder.ProcessOf(id)
	}
	window, _ := desk.Describe(id) // a closed window has no process
	return window.PID
}

// inputMethodOf returns the process through which the desktop's applications pass their keys, or 0.
func inputMethodOf(desk desktop.Desktop) int {
	if finder, ok := desk.(desktop.InputMethodFinder); ok {
		return finder.InputMethod()
	}
	return 0
}

func withBusyLimit(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, limit, fmt.Errorf("the window has not responded for %s", limit))
}

// catchUp waits up to limit for a window to handle what it was sent.
// A window that cannot confirm this gets pause instead.
func catchUp(ctx context.Context, desk desktop.Desktop, window desktop.WindowID, app intake.App, limit, pause time.Duration) error {
	ctx, cancel := withBusyLimit(ctx, limit)
	defer cancel()
	told, err := desk.CatchUp(ctx, window)
	if err == nil && !told {
		err = control.Sleep(ctx, pause)
	}
	if err != nil {
		return err
	}
	// An answer is not enough: LibreOffice gives it while it still has the keys to work through.
	probe := intake.Probe{Send: desk.Sync}
	if _, buffers := desk.(desktop.Buffering); told && !buffers {
		probe = intake.Probe{Answered: true, Send: func() error {
			_, err := desk.CatchUp(ctx, window)
			return err
		}}
	}
	err = app.AwaitIdle(ctx, probe)
	relayed, isRelayed := app.(intake.Relayed)
	if err != nil || !isRelayed {
		return err
	}
	server := 0
	if finder, ok := desk.(desktop.InputMethodFinder); ok {
		server = finder.Server()
	}
	return relayed.AwaitCarriers(ctx, desk.Sync, server)
}
