//go:build windows

package win32

import (
	"errors"
	"sync"
	"unsafe"

	"golang.org/x/sys/windows"
)

var errElevated = errors.New("that window runs as an administrator, so Windows would drop the input")

var ownIntegrity = sync.OnceValues(func() (uint32, error) { return integrityOf(windows.CurrentProcess()) })

// checkIntegrity fails for a window of a more trusted process. SendInput would say that all went well.
func checkIntegrity(window windows.HWND) error {
	var pid uint32
	if _, closed := windows.GetWindowThreadProcessId(window, &pid); closed != nil {
		return nil //nolint:nilerr // there is no window to refuse it
	}
	process, err := windows.OpenProcess(windows.PROCESS_QUERY_LIMITED_INFORMATION, false, pid)
	var theirs uint32
	if err == nil {
		theirs, err = integrityOf(process)
		_ = windows.CloseHandle(process)
	}
	if ours, unknown := ownIntegrity(); errors.Is(err, windows.ERROR_ACCESS_DENIED) || err == nil && unknown == nil && theirs > ours {
		return errElevated
	}
	return nil
}

func integrityOf(process windows.Handle) (uint32, error) {
	var token windows.Token
	if err := windows.OpenProcessToken(process, windows.TOKEN_QUERY, &token); err != nil {
		return 0, err
	}
	defer token.Close()
	var label struct {
		windows.Tokenmandatorylabel
		_ [64]byte // the SID that it points to
	}
	var size uint32
	if err := windows.GetTokenInformation(token, windows.TokenIntegrityLevel, (*byte)(unsafe.Pointer(&label)), uint32(unsafe.Sizeof(label)), &size); err != nil {
		return 0, err
	}
	return label.Label.Sid.SubAuthority(uint32(label.Label.Sid.SubAuthorityCount()) - 1), nil
}
