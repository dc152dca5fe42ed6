package intake

import "time"

// Activity tells what processes are doing at this moment. It sees nothing of a process whose id is 0.
type Activity interface {
	// Working lists the workers of applications and of their helpers that are running, or waiting for a processor or a disk.
	Working(apps []int) []Worker
	// WorkingIn is Working for some processes alone, without their children.
	WorkingIn(pids []int) []Worker
	// Wakes counts the times that a worker has left the processor. ok is false if it cannot be seen.
	Wakes(worker Worker) (count int, ok bool)
	// Services lists the processes through which an application's keys and requests pass, such as an input method.
	Services(app int) []int
	// Requests lists the connections on which applications have asked a server something within the last span, and have no answer yet.
	Requests(apps []int, span time.Duration) []Connection
	// WatchTimers begins to follow the timers that applications and their helpers set from now on.
	WatchTimers(apps []int) Timers
}

// Timers tells when idle applications will next wake by themselves.
type Timers interface {
	// Next returns the earliest time at which a timer may run out. Where that cannot be seen, it is now or earlier.
	// It is the closer to the truth, the sooner before the applications last woke that it was called too.
	Next(apps []int) time.Time
}

// Worker is a part of an application that is busy or idle as a whole.
type Worker struct {
	Kind WorkerKind
	// PID is the process or, for a Job, the process group.
	PID int
	// Name is what the threads of a Pool are called, without their numbers.
	Name string
}

// WorkerKind is what a Worker consists of.
type WorkerKind int

// The kinds of worker.
const (
	// MainThread is a process's first thread, which is where toolkits handle input.
	MainThread WorkerKind = iota
	// Pool is a process's other threads of one name, among which the same work may move about.
	Pool
	// Job is the command in the foreground of one of the application's terminals.
	Job
)

// Connection identifies a network connection for as long as it is open.
type Connection uint32
