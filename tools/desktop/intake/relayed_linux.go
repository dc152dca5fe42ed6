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
const carrierLimit = 10 * time.Second

// relayed is a Relayed application.
type relayed struct {
	App
	pid int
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
	return relayed{App: Follow(pid), pid: pid, carriers: carriers}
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

// AwaitCarriers implements Relayed. It sends no ping, as the answer to one may wake the input method.
func (r relayed) AwaitCarriers(ctx context.Context, sync func() error, server int) error {
	// An application that animates never rests, so for it more rounds with quiet carriers must do.
	const restingRounds, quietRounds = 2, 5
	resting, quiet := 0, 0
	for began := time.Now(); ctx.Err() == nil && time.Since(began) < carrierLimit; {
		before := r.readCarriers()
		if slices.ContainsFunc(before, func(t thread) bool { return t.working() }) {
			resting, quiet = 0, 0
			pause(time.Since(began))
			continue
		}
		rested, err := r.rests(ctx, sync, server)
		if err != nil {
			return err
		}
		switch {
		case !slices.Equal(before, r.readCarriers()):
			resting, quiet = 0, 0
		case rested:
			resting, quiet = resting+1, quiet+1
		default:
			resting, quiet = 0, quiet+1
		}
		if resting == restingRounds || quiet == quietRounds {
			return nil
		}
	}
	return context.Cause(ctx)
}

// rests reports whether the application stays asleep until the server sleeps too, which it does only once it has passed everything on.
func (r relayed) rests(ctx context.Context, sync func() error, server int) (bool, error) {
	if err := r.AwaitIdle(ctx, Probe{Send: sync}); err != nil {
		return false, err
	}
	main := readMainThread(r.pid)
	for began := time.Now(); readMainThread(server).working() && time.Since(began) < maxPatience && ctx.Err() == nil; {
		pause(time.Since(began))
	}
	return !main.working() && main == readMainThread(r.pid), nil
}

func (r relayed) readCarriers() []thread {
	threads := make([]thread, len(r.carriers))
	for i, id := range r.carriers {
		threads[i] = readMainThread(id) // /proc has an unlisted entry for every thread
	}
	return threads
}
