package agent

import (
	"cmp"
	"fmt"
	"os"
	"regexp"
	"runtime"
	"strings"
	"sync"
	"time"

	"reins/hitl"
)

// situation tells a model where it works. It leaves out the time of day, so that it seldom changes.
func (r *run) situation() string {
	now := time.Now()
	home, _ := os.UserHomeDir() // without one it is left empty
	return r.plan.secrets.Mask(fmt.Sprintf("The system is %s. %s Today is %s, in the time zone UTC%s. Your folder, where relative paths start, is %q. The owner's home folder is %q.",
		systemName(), r.describeDesktop(), now.Format("Monday, 2 January 2006 (2006-01-02)"), now.Format("-07:00"), r.workspace.Dir(), home) + describeSandbox(r.walls))
}

// describeSandbox is "" for a task that is in none.
func describeSandbox(walls *hitl.Walls) string {
	if walls == nil {
		return ""
	}
	return " You work in a sandbox. " + walls.String() + " Changes there wait for the owner to keep or discard them, which you cannot do. " +
		"The owner's other files are not here, and whatever you save elsewhere is lost when the task ends. " +
		"Programs have a network only while the task holds net, through the proxy in their environment."
}

func (r *run) describeDesktop() string {
	pool := r.runner.options.Desktops
	switch {
	case r.plan.Desktop == PrivateDesktop:
		return "The desktop is a private one (X11, with Openbox) that starts empty and has no panel or launcher. It ends with the task, and what is not saved is then lost."
	case pool.PersonSeat() == nil:
		return "There is no desktop at present, so only the tools that need none will work."
	case runtime.GOOS != "linux":
		return "The desktop is the owner's own."
	}
	return "The desktop is the owner's own: " + linuxDesktopName(pool.Environ()) + "."
}

// linuxDesktopName reads a name such as "GNOME on Wayland" from a session's environment.
func linuxDesktopName(environ []string) string {
	values := map[string]string{}
	for _, entry := range environ {
		name, value, _ := strings.Cut(entry, "=")
		values[name] = value
	}
	protocol := "X11"
	if values["WAYLAND_DISPLAY"] != "" {
		protocol = "Wayland"
	}
	if name := values["XDG_CURRENT_DESKTOP"]; name != "" {
		return strings.ReplaceAll(name, ":", " ") + " on " + protocol
	}
	return protocol
}

var systemName = sync.OnceValue(func() string {
	if runtime.GOOS != "linux" {
		return cmp.Or(map[string]string{"windows": "Windows", "darwin": "macOS, where shortcuts use cmd in place of ctrl"}[runtime.GOOS], runtime.GOOS)
	}
	release, _ := os.ReadFile("/etc/os-release") // without it, Linux is all that is known
	if found := regexp.MustCompile(`(?m)^PRETTY_NAME="?([^"\n]+)`).FindSubmatch(release); found != nil {
		return "Linux: " + string(found[1])
	}
	return "Linux"
})
