package proc

import (
	"os"
	"unsafe"

	"golang.org/x/sys/windows"
)

var getConsoleProcessList = windows.NewLazySystemDLL("kernel32.dll").NewProc("GetConsoleProcessList")

// sessionLeader returns the console's oldest process, or 0 if that is this one.
func sessionLeader() (leader int) {
	pids := make([]uint32, 1024)
	count, _, _ := getConsoleProcessList.Call(uintptr(unsafe.Pointer(&pids[0])), uintptr(len(pids)))
	if int(count) > len(pids) {
		return 0
	}
	oldest := startTime(os.Getpid())
	for _, pid := range pids[:count] {
		if started := startTime(int(pid)); started != 0 && started < oldest {
			leader, oldest = int(pid), started
		}
	}
	return leader
}

// startTime returns 0 for a process that is not there.
func startTime(pid int) int64 {
	process, err := windows.OpenProcess(windows.PROCESS_QUERY_LIMITED_INFORMATION, false, uint32(pid))
	if err != nil {
		return 0
	}
	defer func() { _ = windows.CloseHandle(process) }()
	var created, exited, kernel, user windows.Filetime
	if windows.GetProcessTimes(process, &created, &exited, &kernel, &user) != nil {
		return 0
	}
	return created.Nanoseconds()
}
