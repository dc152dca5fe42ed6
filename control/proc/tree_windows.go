package proc

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

// jobs holds the one lasting handle of each tree's job object. Windows kills
// a job's processes when that is closed, as it is at a crash.
var jobs sync.Map

// detach gives cmd a console of its own, with no window and out of reach of Ctrl+C.
func detach(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NO_WINDOW | windows.CREATE_NEW_PROCESS_GROUP}
}

func jobName(tag string) *uint16 { return windows.StringToUTF16Ptr(`Local\reins-` + tag) }

func openTree(tag string) error {
	job, err := windows.CreateJobObject(nil, jobName(tag))
	if err != nil {
		return err
	}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	if _, err := windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation, uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits))); err != nil {
		return errors.Join(err, windows.CloseHandle(job))
	}
	jobs.Store(tag, job)
	return nil
}

// killTree gives no grace: Windows has no signal that asks a program to end.
func killTree(tag string, _ time.Duration) error {
	job, open := jobs.LoadAndDelete(tag)
	if !open {
		return nil
	}
	return errors.Join(windows.TerminateJobObject(job.(windows.Handle), 1), windows.CloseHandle(job.(windows.Handle)))
}

// startRoot starts a tree's root, which ends with its program. What that leaves
// behind stays in the job until the tree is killed, so the tree's end is never reported.
func startRoot(world World, cmd *exec.Cmd, _ func()) (*Process, error) { return startAlone(world, cmd) }

const shellFlags = "/d /s /c"

// Shell returns the program and the arguments that run a command line.
func Shell(command string) []string { return []string{"cmd.exe", shellFlags, command} }

// beRoot joins the job before it starts the program, so that no child can be born outside it.
func beRoot() {
	cmd := exec.Command(os.Args[2], os.Args[3:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	// cmd.exe reads its command line by rules of its own.
	if len(os.Args) == 5 && os.Args[3] == shellFlags {
		const utf8 = 65001
		_ = windows.SetConsoleOutputCP(utf8) // at worst its output is in another code page
		cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: fmt.Sprintf(`cmd.exe %s "%s"`, shellFlags, os.Args[4])}
	}
	err := joinJob(os.Getenv(treeVariable))
	if err == nil {
		err = cmd.Run()
	}
	if cmd.ProcessState == nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(notStarted)
	}
	os.Exit(cmd.ProcessState.ExitCode())
}

func joinJob(tag string) error {
	const mayAssign = 0x1
	job, _, err := windows.NewLazySystemDLL("kernel32.dll").NewProc("OpenJobObjectW").Call(mayAssign, 0, uintptr(unsafe.Pointer(jobName(tag))))
	if job == 0 {
		return fmt.Errorf("the run has ended: %w", err)
	}
	return errors.Join(windows.AssignProcessToJobObject(windows.Handle(job), windows.CurrentProcess()), windows.CloseHandle(windows.Handle(job)))
}
