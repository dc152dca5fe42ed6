//go:build windows

package win32

import (
	"context"
	"strings"
	"unsafe"

	"golang.org/x/sys/windows"
	"golang.org/x/sys/windows/registry"
)

var (
	shell32 = windows.NewLazySystemDLL("shell32.dll")
	msi     = windows.NewLazySystemDLL("msi.dll")
)

// The methods that are used, by their places in shobjidl_core.h and objidl.h.
const (
	linkPath      = 3
	linkDirectory = 8
	linkArguments = 10

	fileLoad = 5

	itemBindToHandler = 3
	itemDisplayName   = 5

	itemsNext = 3
)

// The forms of an item's name.
const (
	nameInMenu   = 0
	nameInParent = 0x80018001
)

// Shortcut is what a .lnk file says.
type Shortcut struct {
	// Name is the one that the Start menu shows, in the person's language.
	Name string
	// Target is empty if the file cannot be read, or leads to no file.
	Target, Arguments, Dir string
}

// ReadShortcuts returns one for each path.
func ReadShortcuts(paths []string) []Shortcut {
	shortcuts, _ := withCOM(context.Background(), windows.COINIT_APARTMENTTHREADED, func(held *objects) ([]Shortcut, error) {
		read := make([]Shortcut, len(paths))
		for i, path := range paths {
			read[i], _ = readShortcut(held, path) // one that is broken has no target
		}
		return read, nil
	})
	return shortcuts
}

func readShortcut(held *objects, path string) (s Shortcut, err error) {
	link, err := held.create("{00021401-0000-0000-c000-000000000046}", "{000214f9-0000-0000-c000-000000000046}")
	if err != nil {
		return s, err
	}
	file, err := held.get(link, queryInterface, uintptr(unsafe.Pointer(guid("{0000010b-0000-0000-c000-000000000046}"))))
	if err != nil {
		return s, err
	}
	if err := file.call(fileLoad, uintptr(unsafe.Pointer(windows.StringToUTF16Ptr(path))), 0); err != nil {
		return s, err
	}
	item, err := shellItem(held, path)
	if err != nil {
		return s, err
	}
	// The last two arguments are for the path alone: the others ignore them.
	text := func(method int) string {
		buffer := make([]uint16, 4096)
		_ = link.call(method, uintptr(unsafe.Pointer(&buffer[0])), uintptr(len(buffer)), 0, 0) // it then stays empty
		expanded, _ := registry.ExpandString(windows.UTF16ToString(buffer))
		return expanded
	}
	s = Shortcut{Name: strings.TrimSuffix(item.name(nameInMenu), ".lnk"), Target: text(linkPath), Arguments: text(linkArguments), Dir: text(linkDirectory)}
	if program, advertised := installerTarget(path); advertised {
		s.Target = program
	}
	return s, nil
}

// installerTarget resolves a shortcut of Windows Installer's, whose own path is only that of its icon.
func installerTarget(path string) (program string, advertised bool) {
	var product, feature, component [39]uint16
	failed, _, _ := proc(msi, "MsiGetShortcutTargetW").Call(uintptr(unsafe.Pointer(windows.StringToUTF16Ptr(path))),
		uintptr(unsafe.Pointer(&product)), uintptr(unsafe.Pointer(&feature)), uintptr(unsafe.Pointer(&component)))
	if uint32(failed) != 0 || product[0] == 0 {
		return "", false
	}
	buffer := make([]uint16, 4096)
	size := uint32(len(buffer))
	_, _, _ = proc(msi, "MsiGetComponentPathW").Call(uintptr(unsafe.Pointer(&product)), uintptr(unsafe.Pointer(&component)),
		uintptr(unsafe.Pointer(&buffer[0])), uintptr(unsafe.Pointer(&size)))
	return windows.UTF16ToString(buffer), true
}

// PackagedApp is an application from the Store, or one of Windows's own that is packaged alike.
type PackagedApp struct{ Name, ID string }

// PackagedApps lists those of the Start menu. Wine has none.
func PackagedApps() []PackagedApp {
	apps, _ := withCOM(context.Background(), windows.COINIT_APARTMENTTHREADED, func(held *objects) (found []PackagedApp, err error) {
		folder, err := shellItem(held, "shell:AppsFolder")
		if err != nil {
			return nil, err
		}
		items, err := held.get(folder, itemBindToHandler, 0,
			uintptr(unsafe.Pointer(guid("{94f60519-2850-4924-aa5a-d15e84868039}"))), uintptr(unsafe.Pointer(guid("{70629033-e363-4a28-a567-0db78006e6d7}"))))
		for err == nil {
			var item *object
			item, err = held.receive(func(address uintptr) error { return items.call(itemsNext, 1, address, 0) })
			// Only a package's application has an ID of the form family!name.
			if err == nil && strings.Contains(item.name(nameInParent), "!") {
				found = append(found, PackagedApp{Name: item.name(nameInMenu), ID: item.name(nameInParent)})
			}
		}
		return found, nil
	})
	return apps
}

func shellItem(held *objects, name string) (*object, error) {
	return held.receive(func(address uintptr) error {
		result, _, _ := proc(shell32, "SHCreateItemFromParsingName").Call(uintptr(unsafe.Pointer(windows.StringToUTF16Ptr(name))), 0,
			uintptr(unsafe.Pointer(guid("{43826d1e-e718-42ee-bc55-a1e261c37bfe}"))), address)
		return comError(result)
	})
}

// name returns one form of a shell item's name, or "".
func (o *object) name(form uintptr) string {
	var text *uint16
	if o.call(itemDisplayName, form, uintptr(unsafe.Pointer(&text))) != nil {
		return ""
	}
	defer windows.CoTaskMemFree(unsafe.Pointer(text))
	return windows.UTF16PtrToString(text)
}
