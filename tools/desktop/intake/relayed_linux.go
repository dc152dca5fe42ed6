package intake

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// carrierLimit ends the wait for carriers that are never idle.
const carrierLimit = 5 * time.Second

// relayed is an application whose keys pass through more than its first thread, as on their round trip
// through an input method. Meanwhile that thread is idle and answers pings.
type relayed struct {
	App
	// carriers are those other threads, of its own process and of the input method's.
	carriers []int
}

// FollowThrough is Follow for an application that is sent keys. inputMethod is the process that serves the desktop's, or 0.
func FollowThrough(pid, inputMethod int) App {
	carriers := slices.DeleteFunc(threadsOf(pid), func(thread int) bool {
		// Java takes its events on threads of its own. Other toolkits have one for D-Bus, over which they reach an input method.
		name := strings.ToLower(readProcess(thread).name)
		return !strings.HasPrefix(name, "awt-") && (inputMethod == 0 || !strings.Contains(name, "dbus"))
	})
	for _, process := range inputMethodProcesses(inputMethod) {
		carriers = append(carriers, threadsOf(process)...)
	}
	if len(carriers) == 0 {
		return Follow(pid)
	}
	return relayed{App: Follow(pid), carriers: carriers}
}

// inputMethodProcesses returns the server and the buses that it is on. IBus has its own: a daemon that leads the process group, with the engines as children.
func inputMethodProcesses(server int) []int {
	if server == 0 {
		return nil
	}
	leader, _ := unix.Getpgid(server) // an ended process has none
	if readProcess(leader).name != "ibus-daemon" {
		return append(busesOf(server), server)
	}
	pids := []int{server, leader}
	for _, child := range descendants(leader) {
		if strings.HasPrefix(child.name, "ibus-engine") {
			pids = append(pids, child.pid)
		}
	}
	return pids
}

// busesOf returns the message buses to which a process is connected.
func busesOf(pid int) []int {
	var farEnds Sockets
	for _, socket := range socketsOf(pid) {
		farEnds = append(farEnds, diagnose(socket).peer)
	}
	return slices.DeleteFunc(numberedIn("/proc"), func(other int) bool {
		name := readProcess(other).name
		return name != "dbus-daemon" && name != "dbus-broker" ||
			!slices.ContainsFunc(socketsOf(other), func(socket uint32) bool { return slices.Contains(farEnds, socket) })
	})
}

func threadsOf(pid int) []int { return numberedIn(fmt.Sprintf("/proc/%d/task", pid)) }

func numberedIn(folder string) (numbers []int) {
	paths, _ := filepath.Glob(folder + "/[0-9]*") // the pattern is well-formed
	for _, path := range paths {
		numbers = append(numbers, number(filepath.Base(path)))
	}
	return numbers
}

// AwaitIdle returns once the application was found idle while no carrier woke, as no key can then be on its way.
func (r relayed) AwaitIdle(ctx context.Context, probe Probe) error {
	for began := time.Now(); ctx.Err() == nil && time.Since(began) < carrierLimit; pause(time.Since(began)) {
		before := r.readCarriers()
		if slices.ContainsFunc(before, func(t thread) bool { return t.working() }) {
			continue
		}
		if err := r.App.AwaitIdle(ctx, probe); err != nil {
			return err
		}
		// What the application sent last may still be in the X server.
		if err := probe.Send(); err != nil {
			return err
		}
		if slices.Equal(before, r.readCarriers()) {
			return nil
		}
	}
	return context.Cause(ctx)
}

func (r relayed) readCarriers() []thread {
	threads := make([]thread, len(r.carriers))
	for i, id := range r.carriers {
		threads[i] = readMainThread(id) // /proc has an unlisted entry for every thread
	}
	return threads
}
