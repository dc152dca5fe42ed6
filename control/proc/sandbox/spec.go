// Package sandbox is a world of a task's own, behind bubblewrap: the system read-only, an empty
// home, and the granted folders. It has its own processes, sockets and network. It needs Linux.
//
// Start runs reins again in a new user namespace, to mount the overlays, which bubblewrap
// before 0.11 cannot. That process becomes bubblewrap, which runs reins once more as the sandbox's
// first process. This init starts programs and opens sockets when the daemon asks, and ends
// when the daemon does. The kernel then ends all that is left in the sandbox.
package sandbox

// Paths that a sandbox has for reins's own use.
const (
	ownFolder  = "/run/reins"
	executable = ownFolder + "/reins"
	tempFolder = ownFolder + "/tmp"
	// ProfileFolder is where Spec.Profile shows.
	ProfileFolder = ownFolder + "/profile"
)

// Spec says what a sandbox shows of this machine. Its paths are full, with their links followed.
type Spec struct {
	// Writable are folders whose changes go to the layer that holds them.
	Writable []string
	Layers   []Layer
	// Readable are folders and plain files.
	Readable []string
	// Hidden are left out of all those, except for what is itself listed there.
	Hidden []string
	// Links are made in the sandbox, each to its target, where no real file has that name.
	Links map[string]string
	// Home is empty unless one of the folders holds it. Dir exists, even if none does.
	Home, Dir string
	// Profile, if not empty, is the one real folder that the sandbox can write to.
	Profile string
	// Environ is the person's. Only what is known to hold no secret is passed on.
	Environ []string
}

// Layer takes the changes to a folder: Upper and Work are overlayfs's.
type Layer struct{ Folder, Upper, Work string }
