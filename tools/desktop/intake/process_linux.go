package intake

import (
	"fmt"
	"os"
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

// thread is what /proc/PID/task/ID/status says of a thread.
type thread struct {
	state
	// switches counts the times that it has left the processor.
	switches int
}

func readMainThread(pid int) thread { return readThread(pid, pid) }

func readThread(pid, id int) (t thread) {
	for line := range strings.Lines(readSmall(fmt.Sprintf("/proc/%d/task/%d/status", pid, id))) {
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
	name                string
	pid, group, session int
	// terminal is the device number of its controlling terminal, and foreground the process group that may read there.
	terminal, foreground int
}

func hasWorkingThread(pid int) bool { return slices.ContainsFunc(threadStates(pid), process.working) }

// threadStates describes each thread as a process, with the thread's id in place of the process's.
func threadStates(pid int) (threads []process) {
	for _, id := range threadIDs(pid) {
		threads = append(threads, readStat(number(id), fmt.Sprintf("/proc/%d/task/%s/stat", pid, id)))
	}
	return threads
}

func threadIDs(pid int) []string {
	folder, err := os.Open(fmt.Sprintf("/proc/%d/task", pid))
	if err != nil {
		return nil // the process has ended
	}
	defer folder.Close()
	ids, _ := folder.Readdirnames(0) // likewise
	return ids
}

// readSmall returns a file of /proc, or "" if its process has ended. It takes a third
// of the system calls of os.ReadFile, and a browser has hundreds of threads.
func readSmall(path string) string {
	file, err := unix.Open(path, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return ""
	}
	defer unix.Close(file)
	var page [4096]byte
	size, _ := unix.Read(file, page[:]) // the size tells
	return string(page[:max(0, size)])
}

// readProcess reads the first thread's line, as the kernel adds up all threads for the process's own.
func readProcess(pid int) process { return readStat(pid, fmt.Sprintf("/proc/%d/task/%[1]d/stat", pid)) }

func readStat(pid int, path string) process {
	// The fields follow the program's name in brackets, which may hold any character.
	_, rest, _ := strings.Cut(readSmall(path), "(")
	nameEnd := strings.LastIndexByte(rest, ')')
	fields := strings.Fields(rest[nameEnd+1:])
	if len(fields) < 6 {
		return process{}
	}
	return process{
		state: state(fields[0][0]), name: rest[:nameEnd], pid: pid,
		group: number(fields[2]), session: number(fields[3]), terminal: number(fields[4]), foreground: number(fields[5]),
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

// inSandbox reports whether a process has another ID of its own than the one that reins knows.
func inSandbox(pid int) bool {
	_, rest, _ := strings.Cut(readSmall(fmt.Sprintf("/proc/%d/status", pid)), "\nNSpid:")
	ids, _, _ := strings.Cut(rest, "\n")
	return len(strings.Fields(ids)) > 1
}

func childrenOf(pid int) (children []process) {
	for _, id := range threadIDs(pid) {
		for child := range strings.FieldsSeq(readSmall(fmt.Sprintf("/proc/%d/task/%s/children", pid, id))) {
			children = append(children, readProcess(number(child)))
		}
	}
	return children
}

func descendants(pid int) (all []process) {
	for _, child := range childrenOf(pid) {
		all = append(append(all, child), descendants(child.pid)...)
	}
	return all
}

// number returns 0 for anything else.
func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}
