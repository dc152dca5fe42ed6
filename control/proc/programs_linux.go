package proc

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// Program is a process with all that descend from it, as they stand at one moment.
type Program struct {
	Name string
	PIDs []int
	// Busy says that one of its threads is computing, or waiting for a disk.
	Busy bool
	// Terminal says that one of its processes runs in a terminal.
	Terminal bool
	// Jobs names the commands that shells in its terminals are waiting for.
	Jobs []string
}

// Programs describes what Launch has started in the tree and the processes with the
// other IDs. Those count only if reins started them: an ID may come from a sandbox.
func (t *Tree) Programs(others []int) (programs []Program) {
	children, parents := map[int][]int{}, map[int]int{}
	for _, p := range processes() {
		children[p.parent], parents[p.pid] = append(children[p.parent], p.pid), p.parent
	}
	seen := map[int]bool{}
	add := func(top, namedAfter int) {
		family := []int{top}
		for i := 0; i < len(family); i++ {
			seen[family[i]] = true
			family = append(family, children[family[i]]...)
		}
		programs = append(programs, describe(nameOf(namedAfter), family))
	}
	// A root counts even with no child, as it may not have started its program yet.
	for _, pid := range children[t.world.ParentPID()] {
		if isRoot(pid) && t.marks(pid) {
			add(pid, append(children[pid], pid)[0])
		}
	}
	for _, pid := range others {
		if !seen[pid] && (descendsFromSelf(pid, parents) || t.marks(pid)) {
			add(pid, pid)
		}
	}
	return programs
}

func (t *Tree) marks(pid int) bool { return bytes.Contains(environOf(pid), []byte(t.Mark()+"\x00")) }

func descendsFromSelf(pid int, parents map[int]int) bool {
	for range parents { // bounded, as an ID that is reused during the scan could make a cycle
		pid = parents[pid]
		if pid == os.Getpid() {
			return true
		}
	}
	return false
}

func describe(name string, family []int) Program {
	program := Program{Name: name, PIDs: family}
	for _, pid := range family {
		program.Busy = program.Busy || isBusy(pid)
		fields := statFields(pid)
		if fields == nil {
			continue
		}
		program.Terminal = program.Terminal || fields[statTerminal] != "0"
		if isForegroundJob(pid, fields) {
			program.Jobs = append(program.Jobs, nameOf(pid))
		}
	}
	return program
}

func nameOf(pid int) string { return strings.TrimSpace(string(procFile(pid, "comm"))) }

// More places in what statFields returns; see proc(5).
const (
	statGroup           = 2
	statSession         = 3
	statTerminal        = 4
	statForegroundGroup = 5
)

// isBusy goes by state and not by time used, which stands still for a thread that is waiting for a core.
func isBusy(pid int) bool {
	threads, _ := os.ReadDir(filepath.Join("/proc", strconv.Itoa(pid), "task")) // it may just have ended
	return slices.ContainsFunc(threads, func(thread os.DirEntry) bool {
		id, _ := strconv.Atoi(thread.Name())
		fields := statFields(id)
		return fields != nil && (fields[statState] == "R" || fields[statState] == "D")
	})
}

// isForegroundJob reports whether the process leads the group to which a shell has handed its terminal.
func isForegroundJob(pid int, fields []string) bool {
	id := strconv.Itoa(pid)
	return fields[statGroup] == id && fields[statForegroundGroup] == id && fields[statSession] != id
}
