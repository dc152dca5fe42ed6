package intake

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// shells edit their own line, and show it.
var shells = []string{"bash", "zsh", "fish", "sh", "ksh", "tcsh", "nu"}

// TerminalsOf returns those that a process shows, with the panes of a tmux in them.
func TerminalsOf(pid int) (terminals []Terminal) {
	if pid <= 0 || !mayShowTerminal(pid) {
		return nil
	}
	application := app{pid: pid}
	application.Survey()
	for _, t := range application.terminals {
		terminals = append(terminals, Terminal{Device: t.device, Echo: t.echo()})
	}
	return terminals
}

// mayShowTerminal tells a terminal emulator from a program that has only started one.
func mayShowTerminal(pid int) bool {
	folder := fmt.Sprintf("/proc/%d/fd", pid)
	files, err := os.ReadDir(folder)
	// xterm hides its files, as it has a group's privileges.
	return errors.Is(err, fs.ErrPermission) || slices.ContainsFunc(files, func(file fs.DirEntry) bool {
		target, _ := os.Readlink(filepath.Join(folder, file.Name())) // it may just have been closed
		return filepath.Base(target) == "ptmx"
	})
}

func (t *terminal) echo() Echo {
	tty, err := unix.Open(t.device, unix.O_RDONLY|unix.O_NOCTTY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return EchoUnknown
	}
	defer unix.Close(tty)
	settings, err := unix.IoctlGetTermios(tty, unix.TCGETS)
	switch {
	case err != nil:
		return EchoUnknown
	case settings.Lflag&unix.ECHO != 0:
		return EchoShown
	case settings.Lflag&unix.ICANON != 0:
		return EchoHidden
	// A line editor also takes Enter as it comes, which a script that reads a password key by key does not.
	case settings.Iflag&unix.ICRNL == 0 && slices.Contains(shells, readProcess(readProcess(t.leader).foreground).name):
		return EchoShown
	}
	return EchoUnknown
}

// TerminalDevice returns the terminal in which a process runs, or "".
func TerminalDevice(pid int) string { return readProcess(pid).terminalDevice() }

// Now returns the present moment.
func Now() Uptime {
	const tick = 10 * time.Millisecond
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_BOOTTIME, &now) // every kernel has this clock
	return Uptime(time.Duration(now.Nano()) / tick)
}

// birthOf returns zeros for a process that has ended.
func birthOf(pid int) (parent int, began Uptime) {
	const parentField, startField = 1, 19 // after the name; see proc(5)
	stat := readSmall(fmt.Sprintf("/proc/%d/stat", pid))
	fields := strings.Fields(stat[strings.LastIndexByte(stat, ')')+1:])
	if len(fields) <= startField {
		return 0, 0
	}
	return number(fields[parentField]), Uptime(number(fields[startField]))
}

// Ancestors returns the processes above one, the parent first.
func Ancestors(pid int) (ancestors []int) {
	for {
		pid, _ = birthOf(pid)
		if pid == 0 || slices.Contains(ancestors, pid) {
			return ancestors
		}
		ancestors = append(ancestors, pid)
	}
}

// OriginOf says how a process was started. It returns false for one that began before since, or has ended.
func OriginOf(pid int, since Uptime) (Origin, bool) {
	link := func(pid int, name string) string {
		target, _ := os.Readlink(fmt.Sprintf("/proc/%d/%s", pid, name)) // another user's tells nothing
		return target
	}
	parent, began := birthOf(pid)
	if began < since {
		return Origin{}, false
	}
	// An application may be started through a launcher in a folder of its own, as LibreOffice is.
	for folder := filepath.Dir(link(pid, "exe")); filepath.Base(folder) != "bin" && folder == filepath.Dir(link(parent, "exe")); {
		above, began := birthOf(parent)
		if began < since {
			break
		}
		pid, parent = parent, above
	}
	line, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid)) // it is empty once the process has ended
	command := strings.Split(strings.TrimRight(string(line), "\x00"), "\x00")
	// Chromium joins its arguments into one.
	if _, err := os.Stat(command[0]); len(command) == 1 && err != nil {
		command = strings.Fields(command[0])
	}
	orphan := parent == 1 || readProcess(parent).name == "systemd"
	return Origin{Command: command, Dir: link(pid, "cwd"), Ancestors: Ancestors(pid), Orphan: orphan}, len(command) > 0
}
