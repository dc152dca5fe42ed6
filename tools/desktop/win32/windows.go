//go:build windows

package win32

import (
	"context"
	"errors"
	"image"
	"path/filepath"
	"runtime"
	"strings"
	"unsafe"

	"golang.org/x/sys/windows"

	"reins/tools/desktop"
)

var collectWindow = windows.NewCallback(func(window windows.HWND, list *[]windows.HWND) uintptr {
	*list = append(*list, window)
	return 1
})

// List returns the windows that Alt+Tab would, and their dialogs.
func (d *Display) List() (list []desktop.Window, _ error) {
	var all []windows.HWND
	user("EnumWindows", collectWindow, uintptr(unsafe.Pointer(&all)))
	const extendedStyle, tool = ^uintptr(19), 0x80
	for _, id := range all {
		if !windows.IsWindowVisible(id) || user("GetWindowLongW", uintptr(id), extendedStyle)&tool != 0 {
			continue
		}
		if window, err := d.Describe(desktop.WindowID(id)); err == nil && window.Title != "" {
			list = append(list, window)
		}
	}
	return list, nil
}

// Describe returns one window's title, program and place, with its frame.
func (*Display) Describe(id desktop.WindowID) (desktop.Window, error) {
	window := windows.HWND(id)
	var area windows.Rect
	// GetWindowRect counts the shadow in.
	if windows.DwmGetWindowAttribute(window, windows.DWMWA_EXTENDED_FRAME_BOUNDS, unsafe.Pointer(&area), uint32(unsafe.Sizeof(area))) != nil &&
		user("GetWindowRect", uintptr(window), uintptr(unsafe.Pointer(&area))) == 0 {
		return desktop.Window{}, errors.New("the window has closed")
	}
	var pid, cloaked uint32
	_, _ = windows.GetWindowThreadProcessId(window, &pid)
	_ = windows.DwmGetWindowAttribute(window, windows.DWMWA_CLOAKED, unsafe.Pointer(&cloaked), 4) // as on another virtual desktop
	return desktop.Window{
		ID: id, Title: titleOf(window), App: programOf(pid), PID: int(pid), Bounds: rectangle(area),
		Hidden: cloaked != 0 || user("IsIconic", uintptr(window)) != 0,
	}, nil
}

// titleOf ends a title that fills the buffer with an ellipsis, by which the redactor finds the start of a cut secret.
func titleOf(window windows.HWND) string {
	var buffer [512]uint16
	length := int32(user("GetWindowTextW", uintptr(window), uintptr(unsafe.Pointer(&buffer)), uintptr(len(buffer))))
	title := windows.UTF16ToString(buffer[:])
	if int(length) >= len(buffer)-1 {
		title += "…"
	}
	return title
}

func programOf(pid uint32) string {
	process, err := windows.OpenProcess(windows.PROCESS_QUERY_LIMITED_INFORMATION, false, pid)
	if err != nil {
		return ""
	}
	defer func() { _ = windows.CloseHandle(process) }()
	var path [1024]uint16
	size := uint32(len(path))
	if windows.QueryFullProcessImageName(process, 0, &path[0], &size) != nil {
		return ""
	}
	name := filepath.Base(windows.UTF16ToString(path[:]))
	return strings.TrimSuffix(name, filepath.Ext(name))
}

// Focused returns the foreground window.
func (*Display) Focused() (desktop.WindowID, error) {
	return windowID(windows.GetForegroundWindow()), nil
}

// windowID converts a handle. The desktop's own window counts as no window.
func windowID(window windows.HWND) desktop.WindowID {
	if window == windows.GetDesktopWindow() {
		return desktop.NoWindow
	}
	return desktop.WindowID(window)
}

// At returns the top-level window at a point.
func (*Display) At(point image.Point) (desktop.WindowID, error) {
	const root = 2
	point = point.Add(origin())
	return windowID(windows.HWND(user("GetAncestor", user("WindowFromPoint", uintptr(uint32(point.X))|uintptr(uint32(point.Y))<<32), root))), nil
}

// Activate brings a window forward, which Windows allows only to the program that sent the last input.
func (*Display) Activate(id desktop.WindowID) error {
	if user("IsIconic", uintptr(id)) != 0 {
		user("ShowWindowAsync", uintptr(id), windows.SW_RESTORE)
	}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	err := send(mouseInput{extra: ownMark}) // an event that does nothing
	user("SetForegroundWindow", uintptr(id))
	return err
}

// CatchUp sends the window's thread one WM_NULL for each message that it may have queued.
// The thread answers one before it takes its next message, so that many answers mean that its queue is empty.
func (d *Display) CatchUp(ctx context.Context, id desktop.WindowID) (told bool, err error) {
	const waitMS = 20
	for left := d.unread.Swap(0) + 1; left > 0 && windows.IsWindow(windows.HWND(id)); {
		if ctx.Err() != nil {
			d.unread.Add(left)
			return false, context.Cause(ctx)
		}
		answered, _, failure := proc(user32, "SendMessageTimeoutW").Call(uintptr(id), 0, 0, 0, 0, waitMS, 0)
		if answered != 0 {
			left--
		} else if errors.Is(failure, windows.ERROR_ACCESS_DENIED) {
			return false, nil
		}
	}
	return true, nil
}
