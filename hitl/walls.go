package hitl

import (
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"

	"reins/control/userpath"
)

// Walls are the limits of a sandbox, which no approval moves. A nil *Walls has none.
type Walls struct {
	// Folders are the read: and files: scopes that the sandbox was made with.
	Folders []Scope
	// APIPort is the port of reins's own API.
	APIPort int
}

// IsPath reports whether the scope is about a file or a folder.
func (s Scope) IsPath() bool { return s.Kind() == Read || s.Kind() == Files }

// Inside returns the scopes that reach nothing outside a sandbox, and that a task in one therefore holds from its start.
func (w *Walls) Inside() []Scope {
	if w == nil {
		return nil
	}
	return []Scope{Input, Launch, Shell, Clipboard}
}

// Bars fails for a scope that the task can never hold.
func (w *Walls) Bars(scope Scope) error {
	switch {
	case w == nil:
	case scope.Kind() == Net && w.isAPI(scope.Detail()):
		return fmt.Errorf("%s is reins's own API, which a task in a sandbox cannot reach", scope.Detail())
	case !scope.IsPath() || w.covers(scope) || w.frees(scope):
	case w.covers(Read.Narrowed(scope.Detail())):
		return fmt.Errorf("%s is read-only in this sandbox. %s", scope.Detail(), w)
	default:
		return fmt.Errorf("%s is outside this sandbox. %s", scope.Detail(), w)
	}
	return nil
}

// isAPI goes by the port alone, as this machine has many names.
func (w *Walls) isAPI(hostPort string) bool {
	_, text, _ := net.SplitHostPort(hostPort) // a host alone has no port
	port, err := net.LookupPort("tcp", text)  //nolint:noctx // it reads no more than /etc/services
	return err == nil && port != 0 && port == w.APIPort
}

// Outside says why a path is not the person's file of that name, or is nil for one in the folders.
func (w *Walls) Outside(path string) error {
	if w.covers(Read.Narrowed(path)) {
		return nil
	}
	return fmt.Errorf("it is outside this sandbox. %s", w)
}

func (w *Walls) covers(scope Scope) bool {
	return slices.ContainsFunc(w.Folders, func(folder Scope) bool { return folder.Covers(scope) })
}

// frees reports whether a scope needs no grant. Outside its folders a sandbox has only the system's files and its own.
func (w *Walls) frees(scope Scope) bool {
	return w != nil && scope.Kind() == Read &&
		!slices.ContainsFunc(w.Folders, func(folder Scope) bool { return userpath.Within(scope.Detail(), folder.Detail()) })
}

// Paths returns those of one kind of scope, without any that another covers.
func (w *Walls) Paths(kind Scope) (paths []string) {
	for _, folder := range w.Folders {
		covered := slices.ContainsFunc(w.Folders, func(other Scope) bool { return other != folder && other.Covers(folder) })
		if folder.Kind() == kind && !covered && !slices.Contains(paths, folder.Detail()) {
			paths = append(paths, folder.Detail())
		}
	}
	return paths
}

// Hidden returns what lies in the folders, but is no part of their grants.
func (w *Walls) Hidden() (paths []string) {
	for _, folder := range w.Folders {
		reach := ReachOf(folder.Detail())
		paths = slices.Concat(paths, reach.hidden, reach.linked)
	}
	return slices.DeleteFunc(paths, func(path string) bool { return w.covers(Read.Narrowed(path)) })
}

// String names the folders, in a sentence.
func (w *Walls) String() string {
	var names []string
	for _, path := range w.Paths(Files) {
		names = append(names, strconv.Quote(path))
	}
	for _, path := range w.Paths(Read) {
		names = append(names, strconv.Quote(path)+" (read-only)")
	}
	if len(names) == 0 {
		return "It has no folders, as the task was started with no files: or read: scope."
	}
	return "Its folders are those that the task was started with: " + strings.Join(names, ", ") + "."
}

// warning says what a person gives away with a scope, which in a sandbox is more or less than elsewhere.
func (w *Walls) warning(scope Scope) string {
	switch kind := scope.Kind(); {
	case w == nil || kind == Safety || kind == Step:
		return scope.Warning()
	case kind == Net || kind == MCP || kind == Profile:
		return scope.Warning() + " This leads out of the sandbox: what goes out cannot be taken back."
	}
	return "This stays inside the sandbox."
}
