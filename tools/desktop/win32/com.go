//go:build windows

package win32

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

var (
	ole32    = windows.NewLazySystemDLL("ole32.dll")
	oleaut32 = windows.NewLazySystemDLL("oleaut32.dll")
)

// object is a COM object.
type object struct{ methods *[128]uintptr }

// The methods that every object has.
const (
	queryInterface = 0
	release        = 2
)

//go:uintptrescapes
func (o *object) call(method int, args ...uintptr) error {
	result, _, _ := syscall.SyscallN(o.methods[method], append([]uintptr{uintptr(unsafe.Pointer(o))}, args...)...)
	return comError(result)
}

func comError(result uintptr) error {
	if int32(result) < 0 {
		return fmt.Errorf("COM error %#x", uint32(result))
	}
	return nil
}

// objects are those that one piece of work has been given, and must release.
type objects []*object

// withCOM runs work on a thread of its own, which is left behind if ctx ends first.
func withCOM[T any](ctx context.Context, threading uint32, work func(*objects) (T, error)) (result T, err error) {
	var got T
	done := make(chan error, 1)
	go func() {
		runtime.LockOSThread()                   // never undone: the thread is COM's from here on
		_ = windows.CoInitializeEx(0, threading) // if it fails, so does the next call
		defer windows.CoUninitialize()
		var held objects
		var err error
		got, err = work(&held)
		for _, o := range held {
			_ = o.call(release)
		}
		done <- err
	}()
	select {
	case err := <-done:
		return got, err
	case <-ctx.Done():
		return result, context.Cause(ctx)
	}
}

var errNoObject = errors.New("there is no such COM object")

// receive keeps the object that fill stores at an address.
func (all *objects) receive(fill func(address uintptr) error) (*object, error) {
	var pin runtime.Pinner
	defer pin.Unpin()
	got := new(*object)
	pin.Pin(got)
	if err := fill(uintptr(unsafe.Pointer(got))); err != nil {
		return nil, err
	}
	if *got == nil {
		return nil, errNoObject
	}
	*all = append(*all, *got)
	return *got, nil
}

// get calls a method whose last argument takes a new object.
//
//go:uintptrescapes
func (all *objects) get(from *object, method int, args ...uintptr) (*object, error) {
	return all.receive(func(address uintptr) error { return from.call(method, append(args, address)...) })
}

func (all *objects) create(class, kind string) (*object, error) {
	return all.receive(func(address uintptr) error {
		result, _, _ := proc(ole32, "CoCreateInstance").Call(uintptr(unsafe.Pointer(guid(class))), 0, windows.CLSCTX_INPROC_SERVER, uintptr(unsafe.Pointer(guid(kind))), address)
		return comError(result)
	})
}

func guid(text string) *windows.GUID {
	id, _ := windows.GUIDFromString(text) // each is a constant
	return &id
}
