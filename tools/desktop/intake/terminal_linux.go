package intake

import (
	"errors"
	"fmt"
	"path"
	"time"

	"golang.org/x/sys/unix"
)

// commandGrace is how long a command that does not read holds the next line back. After that one line
// is typed ahead, as a program that waits for a line with poll looks like one that does not read.
const commandGrace = 5 * time.Second

// terminal is a pseudo-terminal of an application. Nothing says which of its tabs gets
// the keys, so a terminal holds input back only for what has changed while input was sent.
type terminal struct {
	device string
	leader int // of its session

	last     terminalState
	lastLook time.Time
	// older is how many of the unread bytes were there before the input began.
	older int
	// started is the last look before the command in the foreground began; zero if there was none.
	started time.Time
}

// terminalState is a terminal at one moment.
type terminalState struct {
	// unread counts bytes. While the kernel edits lines, it counts those of whole lines only.
	unread     int
	foreground int
	// reading says that the foreground waits for input.
	reading bool
	stopped bool
}

func (t *terminal) backlog(now terminalState, at time.Time) Backlog {
	// A line that was typed ahead starts its command with no prompt to be seen in between.
	tookWaitingLine := t.last.unread > t.older && now.foreground != t.last.foreground
	if t.last.reading || tookWaitingLine {
		t.started = t.lastLook
	}
	t.last, t.lastLook, t.older = now, at, min(t.older, now.unread)
	switch {
	case now.unread > t.older || now.stopped:
		return Unread
	case !now.reading && at.Sub(t.started) < commandGrace:
		return Running
	}
	return Clear
}

// look takes nothing from the terminal. One that has closed, or is another user's, counts as reading.
func (t *terminal) look() terminalState {
	// It is opened for each look, as the application cannot tell that its shell has ended while it is open.
	tty, err := t.open()
	if err != nil {
		return terminalState{reading: true}
	}
	defer unix.Close(tty)
	// The order follows the input's way, so that it cannot slip between two questions.
	// The poll makes the kernel queue what the application has just written.
	_, _ = unix.Poll([]unix.PollFd{{Fd: int32(tty), Events: unix.POLLIN}}, 0)
	unread, queueErr := unix.IoctlGetUint32(tty, unix.TIOCINQ)
	leader := readProcess(t.leader)
	program := readProcess(leader.foreground)
	settings, settingsErr := unix.IoctlGetTermios(tty, unix.TCGETS)
	if queueErr != nil || settingsErr != nil || leader.terminalDevice() != t.device {
		return terminalState{reading: true}
	}
	// A shell or an editor takes keys one by one, and a shell gives that up to run a command.
	takesKeys := settings.Lflag&unix.ICANON == 0
	return terminalState{
		unread: int(unread), foreground: leader.foreground, stopped: program.stopped(),
		reading: takesKeys && !program.working() || hasBlockedReader(tty),
	}
}

// open finds the device as its session does. In a sandbox the same name means another terminal than it does to reins.
func (t *terminal) open() (tty int, err error) {
	root, err := unix.Open(fmt.Sprintf("/proc/%d/root", t.leader), unix.O_PATH|unix.O_CLOEXEC, 0)
	if errors.Is(err, unix.EACCES) && !inSandbox(t.leader) { // its leader is another user's, as login is
		root, err = unix.Open("/", unix.O_PATH|unix.O_CLOEXEC, 0)
	}
	if err != nil {
		return 0, err
	}
	// No link is followed, as one could lead out of the sandbox.
	for _, name := range []string{"dev", "pts"} {
		folder := root
		root, err = unix.Openat(folder, name, unix.O_PATH|unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
		_ = unix.Close(folder)
		if err != nil {
			return 0, err
		}
	}
	defer unix.Close(root)
	return unix.Openat(root, path.Base(t.device), unix.O_RDONLY|unix.O_NOFOLLOW|unix.O_NOCTTY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
}

// hasBlockedReader asks for no bytes. The kernel lets one reader in at a time, so it refuses even that while another waits.
func hasBlockedReader(tty int) bool {
	_, err := unix.Read(tty, nil)
	return errors.Is(err, unix.EAGAIN)
}
