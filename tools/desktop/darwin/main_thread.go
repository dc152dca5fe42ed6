//go:build darwin

package darwin

import (
	"runtime"
	"sync"

	"github.com/ebitengine/purego"
)

// AppKit works only on the process's first thread, which main then stays on.
func init() { runtime.LockOSThread() }

var (
	loopWanted = make(chan struct{})
	wantLoop   = sync.OnceFunc(func() { close(loopWanted) })

	mainMu   sync.Mutex
	mainWork func()
	doMain   = sync.OnceValue(func() uintptr { return purego.NewCallback(func(uintptr) { defer autoreleasePool()(); mainWork() }) })
)

// RunMain gives the first thread to AppKit once something needs it, and never returns. Call it from main.
func RunMain() {
	<-loopWanted
	const noDockIcon = 1
	application := send(class("NSApplication"), "sharedApplication")
	send(application, "setActivationPolicy:", noDockIcon)
	send(application, "run")
	select {}
}

// OnMain does work on the first thread, and waits for it.
func OnMain(work func()) {
	if load() != nil {
		return // Open has said why
	}
	wantLoop()
	mainMu.Lock()
	defer mainMu.Unlock()
	mainWork = work
	dispatchSynchronous(mainQueue, 0, doMain())
}
