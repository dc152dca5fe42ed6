package intake

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"
)

// surveyLife is how long a list of an application's services is used. Making one reads every process.
const surveyLife = 2 * time.Second

// serviceNames begin the names of the processes that stand between a key and an application, or that a dialog waits for.
var serviceNames = []string{"ibus-", "fcitx", "dbus-", "at-spi", "gvfs", "xdg-desktop-por", "dconf-service", "xfconfd", "kioslave", "kioworker"}

// activity reads /proc.
type activity struct {
	mu         sync.Mutex
	servicesOf int
	services   []int
	surveyed   time.Time
}

// NewActivity returns the activity of this machine's processes.
func NewActivity() Activity { return &activity{} }

func (a *activity) Working(apps []int) (workers []Worker) {
	for _, app := range apps {
		helpers, jobs := familyOf(app)
		workers = append(workers, a.WorkingIn(helpers)...)
		for _, job := range jobs {
			if hasWorkingThread(job.pid) {
				workers = append(workers, Worker{Kind: Job, PID: job.group})
			}
		}
	}
	return workers
}

func (*activity) WorkingIn(pids []int) (workers []Worker) {
	for _, pid := range pids {
		for _, thread := range threadStates(pid) {
			if thread.working() && (thread.pid == pid || !drivesReins(pid)) {
				workers = append(workers, workerOf(pid, thread))
			}
		}
	}
	return workers
}

// drivesReins reports whether a process has started this one. Its requests and its other threads
// are then likely to be following the run, and waiting for them would be waiting for ourselves.
func drivesReins(pid int) bool { return pid == os.Getppid() }

func workerOf(pid int, thread process) Worker {
	if thread.pid == pid {
		return Worker{Kind: MainThread, PID: pid}
	}
	return Worker{Kind: Pool, PID: pid, Name: strings.TrimRightFunc(thread.name, unicode.IsDigit)}
}

func (*activity) Wakes(worker Worker) (count int, ok bool) {
	if worker.Kind == MainThread {
		main := readMainThread(worker.PID)
		return main.switches, !main.gone()
	}
	for _, thread := range threadStates(worker.PID) {
		if workerOf(worker.PID, thread) == worker {
			count, ok = count+readThread(worker.PID, thread.pid).switches, true
		}
	}
	return count, ok
}

// familyOf returns an application's process with its helpers, and the processes in the foreground of its terminals.
// A child that has a session of its own and no terminal is a program in its own right, and is left out.
func familyOf(app int) (helpers []int, jobs []process) {
	root := readProcess(app)
	if root.gone() {
		return nil, nil
	}
	for queue := []process{root}; len(queue) > 0; queue = queue[1:] {
		p := queue[0]
		switch {
		case p.pid == os.Getpid() && p != root:
			continue
		case p.session == root.session:
			helpers = append(helpers, p.pid)
		case p.terminalDevice() == "":
			continue
		case p.group == p.foreground:
			jobs = append(jobs, p)
		}
		queue = append(queue, childrenOf(p.pid)...)
	}
	return helpers, jobs
}

func (a *activity) Services(app int) []int {
	if app == 0 {
		return nil
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.servicesOf != app || time.Since(a.surveyed) > surveyLife {
		a.servicesOf, a.services, a.surveyed = app, findServices(app), time.Now()
	}
	return a.services
}

// findServices leaves out those of other users, whose environment cannot be read, and those of other displays.
func findServices(app int) (services []int) {
	display, _ := displayOf(app)
	entries, _ := os.ReadDir("/proc") // without it there are no processes to see
	for _, entry := range entries {
		pid := number(entry.Name())
		if pid == 0 {
			continue
		}
		name := readSmall(fmt.Sprintf("/proc/%d/comm", pid))
		if !slices.ContainsFunc(serviceNames, func(start string) bool { return strings.HasPrefix(name, start) }) {
			continue
		}
		// The system's service manager starts some with no display.
		if theirs, ok := displayOf(pid); ok && (theirs == "" || display == "" || theirs == display) {
			services = append(services, pid)
		}
	}
	return services
}

// displayOf returns a process's X display without the screen's number.
func displayOf(pid int) (display string, ok bool) {
	environment, err := os.ReadFile(fmt.Sprintf("/proc/%d/environ", pid))
	for entry := range strings.SplitSeq(string(environment), "\x00") {
		if value, found := strings.CutPrefix(entry, "DISPLAY="); found {
			return strings.TrimSuffix(value, ".0"), true
		}
	}
	return "", err == nil
}
