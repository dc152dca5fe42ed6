//go:build windows

// Package win32 is the desktop back end for Windows.
package win32

import (
	"encoding/binary"
	"fmt"
	"hash/fnv"
	"image"
	"runtime"
	"structs"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/kbinani/screenshot"
	"golang.org/x/sys/windows"

	"reins/tools/desktop"
)

var (
	user32   = windows.NewLazySystemDLL("user32.dll")
	kernel32 = windows.NewLazySystemDLL("kernel32.dll")
	procs    sync.Map
)

// proc is looked up once, as the keyboard hook must answer quickly.
func proc(library *windows.LazyDLL, name string) *windows.LazyProc {
	known, found := procs.Load(name)
	if !found {
		known, _ = procs.LoadOrStore(name, library.NewProc(name))
	}
	return known.(*windows.LazyProc)
}

// user calls a function of user32.
//
//go:uintptrescapes
func user(name string, args ...uintptr) uintptr {
	result, _, _ := proc(user32, name).Call(args...)
	return result
}

// at turns an address from Windows into a typed pointer.
func at[T any](address uintptr) *T { return *(**T)(unsafe.Pointer(&address)) }

// Display is a desktop.Desktop and a desktop.Watcher. Its points count from the
// corner of the box around all monitors, so none is negative.
type Display struct {
	ring  ring
	gone  chan struct{}
	close func()

	// unread counts the messages that the focused window has been sent since it last caught up.
	unread  atomic.Int32
	shield  shield
	pointer atomic.Pointer[image.Point] // where reins last put it, in Windows's own coordinates

	watcher *watcher // nil until Watch, which comes before Reserve
	presses chordPresses

	mu     sync.Mutex
	chords [][]desktop.Key
}

var (
	_ desktop.Desktop = (*Display)(nil)
	_ desktop.Watcher = (*Display)(nil)
)

// Open readies the session's desktop.
func Open() (*Display, error) {
	// Without it, every coordinate on a scaled monitor would be a guess.
	const perMonitorV2 = ^uintptr(3)
	if err := proc(user32, "SetProcessDpiAwarenessContext").Find(); err != nil {
		return nil, fmt.Errorf("reins needs Windows 10, version 1703, or later: %w", err)
	}
	user("SetProcessDpiAwarenessContext", perMonitorV2) // it fails if it has been set before
	d := &Display{gone: make(chan struct{})}
	d.close = sync.OnceFunc(func() { close(d.gone) })
	return d, nil
}

// Gone is closed by Close.
func (d *Display) Gone() <-chan struct{} { return d.gone }

// Close ends the ring's and the hooks' threads.
func (d *Display) Close() { d.close() }

// message is Windows's MSG.
type message struct {
	_            structs.HostLayout
	window       uintptr
	kind         uint32
	what, detail uintptr
	time         uint32
	_            [3]uint32
}

func dispatch(m *message) { user("DispatchMessageW", uintptr(unsafe.Pointer(m))) }

// runOnMessageThread calls setUp on a thread that then handles messages until the display is closed.
func (d *Display) runOnMessageThread(setUp func() error, handle func(*message)) error {
	ready := make(chan error)
	go func() {
		runtime.LockOSThread() // never undone, so that its windows, hooks and hot keys end with it
		thread := windows.GetCurrentThreadId()
		var m message
		user("PeekMessageW", uintptr(unsafe.Pointer(&m)), 0, 0, 0, 0) // this makes the thread's queue, without which Wine loses a hot key
		err := setUp()
		ready <- err
		if err != nil {
			return
		}
		go func() {
			const quit = 0x12
			<-d.gone
			user("PostThreadMessageW", uintptr(thread), quit, 0, 0)
		}()
		for int32(user("GetMessageW", uintptr(unsafe.Pointer(&m)), 0, 0, 0)) > 0 {
			handle(&m)
		}
	}()
	return <-ready
}

func metric(index uintptr) int { return int(int32(user("GetSystemMetrics", index))) }

// origin is where reins's 0,0 lies in Windows's coordinates.
func origin() image.Point {
	const left, top = 76, 77
	return image.Pt(metric(left), metric(top))
}

func rectangle(r windows.Rect) image.Rectangle {
	return image.Rect(int(r.Left), int(r.Top), int(r.Right), int(r.Bottom)).Sub(origin())
}

// Bounds returns the box around all monitors.
func (*Display) Bounds() image.Rectangle {
	const width, height = 78, 79
	return image.Rect(0, 0, metric(width), metric(height))
}

// A process has few callbacks to give out, so each is made once.
var collectMonitor = windows.NewCallback(func(_, _ uintptr, area *windows.Rect, list *[]image.Rectangle) uintptr {
	*list = append(*list, rectangle(*area))
	return 1
})

// Monitors returns each monitor's part of the screen.
func (*Display) Monitors() (monitors []image.Rectangle, _ error) {
	user("EnumDisplayMonitors", 0, 0, collectMonitor, uintptr(unsafe.Pointer(&monitors)))
	return monitors, nil
}

// Layout is a hash of the monitors.
func (d *Display) Layout() uint64 {
	monitors, _ := d.Monitors()
	hash := fnv.New64()
	fmt.Fprint(hash, origin(), monitors)
	return binary.LittleEndian.Uint64(hash.Sum(nil)) | 1
}

// KeepAwake starts the display's idle time afresh.
func (*Display) KeepAwake() {
	const displayRequired = 2
	_, _, _ = proc(kernel32, "SetThreadExecutionState").Call(displayRequired)
}

// Capture reads an area of the screen.
func (*Display) Capture(area image.Rectangle, use func(desktop.Frame)) error {
	runtime.LockOSThread() // a device context belongs to its thread
	defer runtime.UnlockOSThread()
	picture, err := screenshot.CaptureRect(area.Add(origin()))
	if err != nil {
		return fmt.Errorf("the screen cannot be read, as when it is locked or asks for an administrator: %w", err)
	}
	picture.Rect = area
	use(desktop.FrameOf(picture))
	return nil
}
