package intake

import (
	"encoding/binary"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// never is the length of a sleep with no timeout.
const never = 1000 * time.Hour

// timers reads the system call in which each thread sleeps, as a toolkit hands its next timer to the kernel as that call's timeout.
type timers struct {
	lookedAt time.Time
	threads  map[int]sleeper
}

// sleeper is a thread as it was last seen.
type sleeper struct {
	// runs counts the times that it has got a processor.
	runs string
	// since is the earliest that its present sleep can have begun. It is zero if that was before the watch.
	since time.Time
}

func (*activity) WatchTimers(apps []int) Timers {
	t := &timers{lookedAt: time.Now(), threads: map[int]sleeper{}}
	for _, pid := range processesOf(apps) {
		for _, id := range threadIDs(pid) {
			t.threads[number(id)] = sleeper{runs: runsOf(pid, id)}
		}
	}
	return t
}

func processesOf(apps []int) (pids []int) {
	for _, app := range apps {
		helpers, jobs := familyOf(app)
		pids = append(pids, helpers...)
		for _, job := range jobs {
			pids = append(pids, job.pid)
		}
	}
	return pids
}

func runsOf(pid int, thread string) string {
	return readSmall(fmt.Sprintf("/proc/%d/task/%s/schedstat", pid, thread))
}

func (t *timers) Next(apps []int) time.Time {
	previous, pids := t.lookedAt, processesOf(apps)
	t.lookedAt = time.Now()
	if len(pids) == 0 {
		return t.lookedAt
	}
	next := t.lookedAt.Add(never)
	for _, pid := range pids {
		for _, id := range threadIDs(pid) {
			call := readSmall(fmt.Sprintf("/proc/%d/task/%s/syscall", pid, id))
			thread := t.threads[number(id)]
			// A kernel that keeps no count gives zeros, or nothing.
			if runs := runsOf(pid, id); runs != thread.runs || runs == "" || strings.HasPrefix(runs, "0 ") {
				thread = sleeper{runs: runs, since: previous}
				t.threads[number(id)] = thread
			}
			if due := thread.wakesAt(timeoutOf(pid, call)); due.Before(next) {
				next = due
			}
		}
	}
	if next.After(t.lookedAt) && slices.ContainsFunc(pids, hasTimerFile) {
		return t.lookedAt
	}
	return next
}

// wakesAt returns the earliest that a thread's sleep can time out. One that has slept throughout has set no timer,
// but its deadline counts if it is known: a thread that runs timers for others is not woken for a later one.
func (s sleeper) wakesAt(limit timeout) time.Time {
	switch {
	case !limit.at.IsZero():
		return limit.at
	case s.since.IsZero():
		return time.Now().Add(never)
	}
	return s.since.Add(limit.after)
}

// timeout ends a sleep at a time, or else after a span. The zero value is one that may end at any moment.
type timeout struct {
	at    time.Time
	after time.Duration
}

// timeoutOf reads a line of /proc/PID/task/ID/syscall, which only those may see who could debug the process.
func timeoutOf(pid int, line string) timeout {
	// These older calls are not on every architecture, so the library does not name them everywhere.
	const amd64Poll, amd64Accept, amd64EpollWait = 7, 43, 232
	const futexWait, futexWaitUntil, futexOperation = 0, 9, 0x7f
	const futexRealtime = 0x100
	var words [7]uint64
	fields := strings.Fields(line)
	if len(fields) < len(words) {
		return timeout{}
	}
	for i := range words {
		words[i], _ = strconv.ParseUint(fields[i], 0, 64) // the kernel writes only numbers here
	}
	call, args, isAMD64 := words[0], words[1:], runtime.GOARCH == "amd64"
	switch {
	case isAMD64 && call == amd64Poll:
		return inMilliseconds(args[2])
	case isAMD64 && call == amd64EpollWait, call == unix.SYS_EPOLL_PWAIT:
		return inMilliseconds(args[3])
	case call == unix.SYS_PPOLL:
		return spanAt(pid, args[2])
	case call == unix.SYS_PSELECT6:
		return spanAt(pid, args[4])
	case call == unix.SYS_FUTEX && args[1]&futexOperation == futexWait:
		return spanAt(pid, args[3])
	case call == unix.SYS_FUTEX && args[1]&futexOperation == futexWaitUntil && args[1]&futexRealtime != 0:
		return deadlineAt(pid, args[3], unix.CLOCK_REALTIME)
	case call == unix.SYS_FUTEX && args[1]&futexOperation == futexWaitUntil:
		return deadlineAt(pid, args[3], unix.CLOCK_MONOTONIC)
	case isAMD64 && call == amd64Accept, slices.Contains([]uint64{unix.SYS_READ, unix.SYS_RECVMSG, unix.SYS_ACCEPT4, unix.SYS_WAIT4}, call):
		return timeout{after: never}
	}
	return timeout{}
}

func inMilliseconds(argument uint64) timeout {
	if int32(argument) < 0 {
		return timeout{after: never}
	}
	return timeout{after: time.Duration(int32(argument)) * time.Millisecond}
}

// spanAt reads the timespec that a call was given, and nothing else of the process's memory.
func spanAt(pid int, address uint64) timeout {
	if address == 0 {
		return timeout{after: never}
	}
	seconds, nanoseconds, ok := readTimespec(pid, address)
	if !ok {
		return timeout{}
	}
	return timeout{after: spanOf(seconds, nanoseconds)}
}

// deadlineAt is spanAt for a time on a clock.
func deadlineAt(pid int, address uint64, clock int32) timeout {
	if address == 0 {
		return timeout{after: never}
	}
	var now unix.Timespec
	seconds, nanoseconds, ok := readTimespec(pid, address)
	if !ok || unix.ClockGettime(clock, &now) != nil {
		return timeout{}
	}
	nowSeconds, nowNanoseconds := now.Unix()
	return timeout{at: time.Now().Add(spanOf(seconds-nowSeconds, nanoseconds-nowNanoseconds))}
}

func spanOf(seconds, nanoseconds int64) time.Duration {
	return time.Duration(min(seconds, int64(never/time.Second)))*time.Second + time.Duration(nanoseconds)
}

func readTimespec(pid int, address uint64) (seconds, nanoseconds int64, ok bool) {
	memory, err := os.Open(fmt.Sprintf("/proc/%d/mem", pid))
	if err != nil {
		return 0, 0, false
	}
	defer memory.Close()
	var spec [16]byte
	_, err = memory.ReadAt(spec[:], int64(address))
	return int64(binary.NativeEndian.Uint64(spec[:])), int64(binary.NativeEndian.Uint64(spec[8:])), err == nil && strconv.IntSize == 64
}

// hasTimerFile reports whether a process has a timerfd, which ends a sleep that has no timeout.
func hasTimerFile(pid int) bool {
	folder := fmt.Sprintf("/proc/%d/fd/", pid)
	files, _ := os.ReadDir(folder) // the process may have ended
	return slices.ContainsFunc(files, func(file os.DirEntry) bool {
		target, _ := os.Readlink(folder + file.Name())
		return target == "anon_inode:[timerfd]"
	})
}
