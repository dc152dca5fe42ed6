package login

import (
	"iter"
	"maps"
	"os"
	"slices"

	"reins/control/proc"
)

// decidingVariables tell one session from another.
var decidingVariables = []string{"DISPLAY", "WAYLAND_DISPLAY", BusVariable}

// Inherit restores the session and REINS_HOME that the program which started this process has left out of its
// environment. It is for an MCP server, whose client leaves them out though the person never asked for that.
func Inherit() {
	for name, value := range leftOut(os.Environ(), proc.AncestorEnvirons()) {
		setenv(name, value)
	}
}

// leftOut returns the variables that own lacks, from the nearest ancestor that has any of them. It returns
// none if an ancestor has another home folder or another session: somebody has then set this process apart on purpose.
func leftOut(own []string, ancestors iter.Seq[[]string]) map[string]string {
	names := slices.Concat(sessionVariables, settingVariables, []string{"HOME", "REINS_HOME", PrivateVariable})
	have := pick(own, names)
	for environ := range ancestors {
		theirs := pick(environ, names)
		if theirs["HOME"] == "" {
			continue // it hides its environment, or has written its title over it
		}
		differs := func(name string) bool {
			value, set := have[name]
			return set && value != theirs[name]
		}
		if theirs["HOME"] != have["HOME"] || slices.ContainsFunc(decidingVariables, differs) {
			return nil
		}
		maps.DeleteFunc(theirs, func(name, _ string) bool {
			_, set := have[name]
			return set
		})
		if len(theirs) > 0 {
			return theirs
		}
	}
	return nil
}
