package proc

import (
	"slices"
	"unsafe"

	"golang.org/x/sys/windows"
)

var (
	ntdll            = windows.NewLazySystemDLL("ntdll.dll")
	ntSuspendProcess = ntdll.NewProc("NtSuspendProcess")
	ntResumeProcess  = ntdll.NewProc("NtResumeProcess")
)

// jobProcessList is JOBOBJECT_BASIC_PROCESS_ID_LIST.
type jobProcessList struct {
	assigned, listed uint32
	pids             [4096]uintptr
}

// hasJoined is false until the root has put itself into the job.
func hasJoined(tag string, pid int) bool { return slices.Contains(runningMembers(tag), pid) }

// runningMembers also lists a suspended member: Windows counts suspensions, so a Resume leaves it as it was.
func runningMembers(tag string) (pids []int) {
	job, open := jobs.Load(tag)
	if !open {
		return nil
	}
	list := new(jobProcessList)
	// After an error the list is empty, or holds as many as fit.
	_ = windows.QueryInformationJobObject(job.(windows.Handle), windows.JobObjectBasicProcessIdList, uintptr(unsafe.Pointer(list)), uint32(unsafe.Sizeof(*list)), nil)
	for _, pid := range list.pids[:list.listed] {
		pids = append(pids, int(pid))
	}
	return pids
}

func suspendProcess(pid int) error { return callOnProcess(ntSuspendProcess, pid) }

func resumeProcess(pid int) error { return callOnProcess(ntResumeProcess, pid) }

func callOnProcess(function *windows.LazyProc, pid int) error {
	process, err := windows.OpenProcess(windows.PROCESS_SUSPEND_RESUME, false, uint32(pid))
	if err != nil {
		return err
	}
	defer func() { _ = windows.CloseHandle(process) }()
	if status, _, _ := function.Call(uintptr(process)); status != 0 {
		return windows.NTStatus(status)
	}
	return nil
}
