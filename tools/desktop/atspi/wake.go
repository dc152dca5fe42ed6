package atspi

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/godbus/dbus/v5"
)

// wakeWait is how long Firefox gets to join the bus.
const wakeWait = 5 * time.Second

// wake has a process that is not on the bus join it, if it is a Firefox or a Thunderbird. Each is asked only once.
// It reports whether the process may have joined.
func (r *Reader) wake(w *walk, pid int) bool {
	done := make(chan struct{})
	earlier, asked := r.woken.LoadOrStore(pid, done)
	if asked {
		done = earlier.(chan struct{})
	} else {
		// It outlives a caller in a hurry, as the setting must be put back.
		go func() {
			defer close(done)
			r.announceReader(pid)
		}()
	}
	select {
	case <-done:
		return !asked
	default:
	}
	w.silence.Reset(wakeWait + callLimit)
	select {
	case <-done:
		return true
	case <-w.ctx.Done():
		return false
	}
}

// announceReader turns on the session's accessibility setting until the process has joined the bus, where it then stays.
func (r *Reader) announceReader(pid int) {
	libraries, _ := os.ReadFile(fmt.Sprintf("/proc/%d/maps", pid)) // one that cannot be seen is left alone
	if !bytes.Contains(libraries, []byte("/libxul.so")) {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), wakeWait+2*callLimit)
	defer cancel() // closes the session bus
	session, err := dial(r.machine, r.sessionAddress, dbus.WithContext(ctx))
	if err != nil {
		return
	}
	status := session.Object("org.a11y.Bus", "/org/a11y/bus")
	set := func(enabled bool) error {
		return status.CallWithContext(ctx, "org.freedesktop.DBus.Properties.Set", 0, "org.a11y.Status", "IsEnabled", dbus.MakeVariant(enabled)).Err
	}
	var enabled bool
	if status.CallWithContext(ctx, property, 0, "org.a11y.Status", "IsEnabled").Store(&enabled) != nil || enabled || set(true) != nil {
		return
	}
	defer func() { _ = set(false) }() // if the bus has gone, so has the setting
	waiting, stop := context.WithTimeout(r.lifetime, wakeWait)
	defer stop()
	w, end, err := r.begin(waiting)
	if err != nil {
		return
	}
	defer end()
	for w.err() == nil && len(r.rootsOf(w, pid)) == 0 {
		time.Sleep(buildPoll)
	}
}

// rootsOf returns the applications on the bus that are a process.
func (r *Reader) rootsOf(w *walk, pid int) []node {
	return slices.DeleteFunc(w.children(registry), func(root node) bool { return r.processOf(w, root.Sender) != pid })
}
