package proc

import (
	"bytes"

	"golang.org/x/sys/unix"
)

// Process states, from sys/proc.h.
const (
	stopped = 4
	zombie  = 5
)

// adoptOrphans cannot be done here, so an orphan is found by its mark alone.
func adoptOrphans() {}

// processes lists those that are alive.
func processes() (all []process) {
	list, _ := unix.SysctlKinfoProcSlice("kern.proc.all") // without it there is nothing to find
	for _, p := range list {
		if p.Proc.P_stat != zombie {
			all = append(all, process{pid: int(p.Proc.P_pid), parent: int(p.Eproc.Ppid), stopped: p.Proc.P_stat == stopped})
		}
	}
	return all
}

// isActive is false for a process that is stopped or gone.
func isActive(pid int) bool {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	return err == nil && info.Proc.P_stat != stopped && info.Proc.P_stat != zombie
}

// startTime returns 0 for a process that is not there.
func startTime(pid int) int64 {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil || info.Proc.P_stat == zombie {
		return 0
	}
	return info.Proc.P_starttime.Nano()
}

// environOf has the arguments before the variables. It is empty for someone else's process.
func environOf(pid int) []byte {
	data, _ := unix.SysctlRaw("kern.procargs2", pid)
	return data
}

func isRoot(pid int) bool { return bytes.Contains(environOf(pid), []byte("\x00"+rootArg+"\x00")) }
