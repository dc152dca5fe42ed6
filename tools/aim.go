package tools

import (
	"context"
	"encoding/base64"
	"errors"
	"image"
	"strings"

	"reins/tools/desktop"
)

// ErrGone marks the failure of an action whose window, element or image was not found.
var ErrGone = errors.New("was not found")

// Aimed is an action that must find its target before the person can be asked about it.
type Aimed interface {
	// Aim may look and wait, but sends nothing.
	Aim(ctx context.Context, env *Env) (Aim, error)
}

// Aim is where an action is to go, and what else could only be learnt by looking.
type Aim struct {
	// Points are in screen pixels.
	Points []image.Point
	// Layout is that of the screen on which they were chosen.
	Layout uint64
	// Window is the one that is to get the input. It is zero for input that may reach any.
	Window desktop.Window
	// Raise says that the action named Window, which is to be brought forward if something covers it.
	Raise bool
	// Element is the one that was found in Window, for an action that works on it and not at a point.
	Element desktop.Element
	// Prepared is the action with all that it has found, for a tool whose findings are of use to itself alone.
	Prepared Action
	// Application is the installed one that a name was found to mean, or nil.
	Application *Application
	// Secrets are the parts of the arguments that are bound for a password field.
	Secrets []string
	// Unsure says that the field could not be looked at, so that they may be no secrets at all.
	Unsure bool
	// Replay, if not nil, is called once the action has worked.
	Replay func() Replay
	// Recorded says that the action names its window as a recording does, by title and kind.
	Recorded bool
	// Watch, if not nil, notes what a script needs to repeat the action and to check it.
	Watch Watch
}

// Application is how an installed application is to be started.
type Application struct {
	Name string
	// Command is the program and all its arguments.
	Command []string
	// Dir is the folder that it wants to start in, or "".
	Dir string
	// Shown is the command for the person who approves it. It leaves out the call's own arguments, which may hold secrets.
	Shown string
}

// Confidential is an action whose own arguments say that it types passwords.
type Confidential interface{ Passwords() []string }

// Pictured is an action that looks for images.
type Pictured interface {
	// Images returns their names, paths or data: URLs.
	Images() []string
}

// ImagePrefix begins an image that is written out in place of its name.
const ImagePrefix = "data:image/png;base64,"

// ImageData returns one of the script's images, or what a data: URL holds.
func ImageData(images map[string][]byte, name string) ([]byte, error) {
	if data, known := images[name]; known {
		return data, nil
	}
	_, encoded, _ := strings.Cut(name, ";base64,")
	if data, err := base64.StdEncoding.DecodeString(encoded); err == nil && strings.HasPrefix(name, "data:") {
		return data, nil
	}
	return nil, errors.New("image must be a data: URL in base64, or one of the script's images")
}

// Listing is the latest list of elements, in its order.
type Listing []Listed

// Listed is an element, and the window that it is in.
type Listed struct {
	desktop.Element
	Window desktop.Window
}
