package agent

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"reins/control/proc/sandbox"
	"reins/control/userpath"
	"reins/hitl"
)

// SandboxLayout is what a task's first run has decided about its sandbox.
type SandboxLayout struct {
	// Folders are the read: and files: scopes that the task was started with.
	Folders []string `json:"folders,omitempty"`
	// Links maps each path by which one of them was named to its real path, where the two differ.
	Links map[string]string `json:"links,omitempty"`
	// Desktop says that a private desktop was asked for by name, so that even a script of commands alone gets one.
	Desktop bool `json:"desktop,omitempty"`
}

// withSandbox settles what a new task's sandbox will show.
func (r Request) withSandbox() (Request, error) {
	r.Layout = nil
	if !r.Sandbox {
		return r, nil
	}
	if strings.EqualFold(r.Desktop, MainDesktop) {
		return r, refuse(Invalid, "a task in a sandbox has a private desktop, and cannot work on yours: leave out one of the two")
	}
	dir := userpath.Expand(r.Dir)
	layout := &SandboxLayout{Desktop: r.Desktop != "", Links: map[string]string{}}
	for _, text := range r.Allow {
		// The plan reports one that is faulty.
		if scope, err := hitl.ParseScope(text, dir); err == nil && scope.IsPath() {
			layout.Folders = append(layout.Folders, string(scope))
			layout.addLinks(dir, strings.TrimSpace(hitl.Scope(text).Detail()))
		}
	}
	layout.addLinks(dir, "~")
	layout.addLinks(dir, ".")
	r.Desktop, r.Layout = cmp.Or(r.Desktop, PrivateDesktop), layout
	return r, nil
}

// addLinks notes the links on the way to a path, so that it can be spelled the same way inside.
func (l *SandboxLayout) addLinks(dir, path string) {
	path = userpath.Expand(path)
	if !filepath.IsAbs(path) {
		path = filepath.Join(cmp.Or(dir, userpath.Expand("~")), path)
	}
	for path = filepath.Clean(path); path != filepath.Dir(path); path = filepath.Dir(path) {
		name := filepath.Join(userpath.Real("", filepath.Dir(path)), filepath.Base(path))
		if target := userpath.Real("", name); target != name {
			l.Links[name] = target
		}
	}
}

// planSandbox refuses a run whose sandbox cannot be had, as far as that can be told without starting it.
func (r *Runner) planSandbox(a *admission) error {
	p := a.plan
	if !p.Sandbox {
		return nil
	}
	walls := &hitl.Walls{APIPort: r.apiPort()}
	for _, folder := range p.Layout.Folders {
		walls.Folders = append(walls.Folders, hitl.Scope(folder))
	}
	if err := sandbox.Check(slices.Concat(walls.Paths(hitl.Files), walls.Paths(hitl.Read))...); err != nil {
		return &Refusal{Kind: NotNow, Err: err}
	}
	for _, folder := range walls.Folders {
		if err := r.checkFolder(folder); err != nil {
			return &Refusal{Kind: Invalid, Err: err}
		}
	}
	for _, scope := range p.allow {
		if scope.IsPath() && !slices.ContainsFunc(walls.Folders, func(folder hitl.Scope) bool { return folder.Covers(scope) }) {
			return refuse(Invalid, "%s cannot be added to a sandbox, so start a new task for it. %s", scope, walls)
		}
	}
	if err := r.changes.CheckRoom(); err != nil {
		return &Refusal{Kind: NotNow, Err: err}
	}
	// Unlike other grants, the folders pass to a follow-up: its commands see them anyway.
	a.walls, p.allow = walls, append(p.allow, walls.Folders...)
	return nil
}

func (r *Runner) checkFolder(scope hitl.Scope) error {
	path := scope.Detail()
	info, err := os.Stat(path)
	switch {
	case userpath.Within(path, userpath.Real("", string(r.options.Home))):
		return fmt.Errorf("%s is in reins's own folder, which no grant covers", path)
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("there is nothing at %s, and a sandbox's folders must exist: make it first, or allow the folder above", path)
	case err != nil:
		return err
	case scope.Kind() == hitl.Files && !info.IsDir():
		return fmt.Errorf("a sandbox takes changes to folders, and %s is none: allow %s", path, hitl.Files.Narrowed(filepath.Dir(path)))
	case !info.IsDir() && !info.Mode().IsRegular():
		return fmt.Errorf("a sandbox takes folders and plain files, and %s is neither", path)
	}
	return nil
}

// apiPort is 0 if the daemon serves no API.
func (r *Runner) apiPort() int {
	daemon, _ := r.options.Home.ReadDaemon() // without it there is no address
	port, _ := strconv.Atoi(daemon.URL[strings.LastIndex(daemon.URL, ":")+1:])
	return port
}
