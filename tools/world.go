package tools

import (
	"errors"
	"path/filepath"

	"reins/control/proc"
)

// Sandbox is what a run's tools know of the sandbox that they work in.
type Sandbox struct {
	World proc.World
	// Environ is the environment of a program in it.
	Environ []string
	// Profile is where the task's kept profile is in it, or "".
	Profile string
	// Outside says why a path is none of the task's, or is nil for one in its folders.
	Outside func(path string) error
	// Connecting must be called before a program's connection leaves it, so that the log knows. If it fails, none may be made.
	Connecting func(hostPort string) error
}

// ErrForeign is what the kernel means by EOVERFLOW when a file in a sandbox is changed.
var ErrForeign = errors.New("a sandbox can change only files and folders that have your own user and your primary group: " +
	"give them those outside it, as with `chgrp -R \"$(id -gn)\" FOLDER`")

// Enter puts the run into a sandbox. It must come before the first tool is used.
func (r *RunResources) Enter(sandbox *Sandbox) { r.sandbox.Store(sandbox) }

// Sandbox returns the run's sandbox, or nil.
func (r *RunResources) Sandbox() *Sandbox { return r.sandbox.Load() }

// World is where the run's programs run and its files are.
func (r *RunResources) World() proc.World {
	if sandbox := r.Sandbox(); sandbox != nil {
		return sandbox.World
	}
	return proc.Host
}

// ProfileFolder is where the task's kept profile is in its world, or "" if it has none.
func (r *RunResources) ProfileFolder() string {
	if sandbox := r.Sandbox(); sandbox != nil {
		return sandbox.Profile
	}
	return KeptProfileFolder(r.Home, r.Profile)
}

// KeptProfileFolder is where reins's home keeps the profile of that name, or "" for no name.
func KeptProfileFolder(home, name string) string {
	if name == "" {
		return ""
	}
	return filepath.Join(home, "profiles", name)
}
