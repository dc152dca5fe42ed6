package intake

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// state is the letter that /proc gives a thread, or 0 once it has ended.
type state byte

func (s state) asleep() bool  { return s == 'S' }
func (s state) working() bool { return s == 'R' || s == 'D' }
func (s state) stopped() bool { return s == 'T' }
func (s state) gone() bool    { return s == 0 || s == 'Z' || s == 'X' }

// thread is a process's first thread, which is where toolkits handle input.
type thread struct {
	state
	// switches counts the times that it has left the processor.
	switches int
}

func readMainThread(pid int) (t thread) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid)) // an ended process has none
	for line := range strings.Lines(string(status)) {
		name, value, _ := strings.Cut(line, ":\t")
		switch name {
		case "State":
			t.state = state(value[0])
		case "voluntary_ctxt_switches", "nonvoluntary_ctxt_switches":
			t.switches += number(strings.TrimSpace(value))
		}
	}
	return t
}

// process is a line of /proc/PID/stat. It is empty for a process that has ended.
type process struct {
	state
	name         string
	pid, session int
	// terminal is the device number of its controlling terminal, and foreground the process group that may read there.
	terminal, foreground int
}

func hasWorkingThread(pid int) bool {
	threads, _ := os.ReadDir(fmt.Sprintf("/proc/%d/task", pid)) // an ended process has none
	return slices.ContainsFunc(threads, func(thread os.DirEntry) bool {
		return readStat(pid, fmt.Sprintf("/proc/%d/task/%s/stat", pid, thread.Name())).working()
	})
}

func readProcess(pid int) process { return readStat(pid, fmt.Sprintf("/proc/%d/stat", pid)) }

func readStat(pid int, path string) process {
	stat, _ := os.ReadFile(path) // an ended process has none
	// The fields follow the program's name in brackets, which may hold any character.
	_, rest, _ := strings.Cut(string(stat), "(")
	nameEnd := strings.LastIndexByte(rest, ')')
	fields := strings.Fields(rest[nameEnd+1:])
	if len(fields) < 6 {
		return process{}
	}
	return process{
		state: state(fields[0][0]), name: rest[:nameEnd], pid: pid,
		session: number(fields[3]), terminal: number(fields[4]), foreground: number(fields[5]),
	}
}

// terminalDevice is "" unless the process has a pseudo-terminal.
func (p process) terminalDevice() string {
	const pseudoTerminals = 136
	if unix.Major(uint64(p.terminal)) != pseudoTerminals {
		return ""
	}
	return fmt.Sprint("/dev/pts/", unix.Minor(uint64(p.terminal)))
}

func descendants(pid int) (all []process) {
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid)) // the pattern is well-formed
	for _, list := range lists {
		children, _ := os.ReadFile(list) // the thread may have ended
		for child := range strings.FieldsSeq(string(children)) {
			all = append(all, readProcess(number(child)))
			all = append(all, descendants(number(child))...)
		}
	}
	return all
}

// number returns 0 for anything else.
func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}
