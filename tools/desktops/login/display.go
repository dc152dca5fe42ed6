package login

import (
	"cmp"
	"errors"
	"net"
	"path/filepath"
	"regexp"
	"runtime"
	"time"
)

// dialWait bounds the wait for a socket whose server is frozen.
const dialWait = time.Second

// localX11 matches a DISPLAY on this machine, and captures its number.
var localX11 = regexp.MustCompile(`^(?:unix)?:(\d+)(?:\.\d+)?$`)

// Display is where a session's windows appear. The zero value is none.
type Display struct {
	// X11 is the X server. Beside Wayland, it is Xwayland.
	X11 string `json:"x11,omitempty"`
	// Wayland is the compositor's socket.
	Wayland string `json:"wayland,omitempty"`
}

// Display returns the session's display. Other systems than Linux have one desktop, whatever the variables say.
func (s Session) Display() Display {
	if runtime.GOOS != "linux" {
		return Display{}
	}
	d := Display{X11: localX11.ReplaceAllString(s["DISPLAY"], ":$1")}
	if s["XDG_SESSION_TYPE"] != "x11" {
		d.Wayland = s["WAYLAND_DISPLAY"]
	}
	if d.Wayland != "" && !filepath.IsAbs(d.Wayland) {
		d.Wayland = filepath.Join(s["XDG_RUNTIME_DIR"], d.Wayland)
	}
	return d
}

func (d Display) String() string {
	_, socket := filepath.Split(d.Wayland)
	return cmp.Or(socket, d.X11)
}

// Shares reports whether two sessions show their windows on the same screen, if only one of them through Xwayland.
func (d Display) Shares(other Display) bool {
	if d.Wayland != "" && other.Wayland != "" {
		return d.Wayland == other.Wayland
	}
	return d.X11 != "" && d.X11 == other.X11
}

// IsRemote reports whether the display is reached over the network, as under `ssh -X`.
func (d Display) IsRemote() bool {
	return d.Wayland == "" && d.X11 != "" && !localX11.MatchString(d.X11)
}

// Listens reports whether the display is on this machine, and its server is running.
func (d Display) Listens() bool {
	conn, err := d.dial()
	if err == nil {
		_ = conn.Close() // nothing was written
	}
	return err == nil
}

func (d Display) dial() (net.Conn, error) {
	if d.Wayland != "" {
		return net.DialTimeout("unix", d.Wayland, dialWait)
	}
	if !localX11.MatchString(d.X11) {
		return nil, errors.New("not a display on this machine")
	}
	path := localX11.ReplaceAllString(d.X11, "/tmp/.X11-unix/X$1")
	conn, err := net.DialTimeout("unix", path, dialWait)
	if err != nil {
		// Sandboxes hide /tmp, and leave the abstract socket of the same name.
		return net.DialTimeout("unix", "@"+path, dialWait)
	}
	return conn, nil
}
