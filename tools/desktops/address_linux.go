package desktops

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"reins/tools/desktop"
	"reins/tools/desktop/atspi"
	"reins/tools/desktop/wayland/gnome"
	"reins/tools/desktop/wayland/kde"
	"reins/tools/desktop/wayland/sway"
	"reins/tools/desktop/x11"
	"reins/tools/desktops/login"
)

const wayOut = "; or use `--desktop private`"

var accessVariables = atspi.Variables

// The kinds of desktop.
const (
	onX11   = "X11"
	onSway  = "sway"
	onGNOME = "GNOME on Wayland"
	onKDE   = "KDE on Wayland"
)

// address says how to reach the person's desktop.
type address struct {
	Kind string      `json:"kind"`
	X11  x11.Address `json:"x11,omitzero"`
	// Wayland and Sway are sockets.
	Wayland string `json:"wayland,omitempty"`
	Sway    string `json:"sway,omitempty"`
	// Token is the file that keeps the portal's permission.
	Token string `json:"token,omitempty"`
}

// locate looks for Wayland first: Xwayland would pass for X11, and reach only some of the windows.
func locate(home string) (address, error) {
	socket := login.Current().Display().Wayland
	if socket == "" {
		a := address{Kind: onX11, X11: x11.AddressFromEnv()}
		if a.X11.Display == "" {
			return a, fmt.Errorf("%w: DISPLAY was not set when the daemon started, and no desktop has become known since, so run `reins` once on yours", errNoDisplay)
		}
		return a, nil
	}
	a := address{Wayland: socket, Sway: os.Getenv("SWAYSOCK"), Token: filepath.Join(home, "portal-token")}
	switch desktop := strings.ToUpper(os.Getenv("XDG_CURRENT_DESKTOP")); {
	case a.Sway != "":
		a.Kind = onSway
	case strings.Contains(desktop, "GNOME"):
		a.Kind = onGNOME
	case strings.Contains(desktop, "KDE"):
		a.Kind = onKDE
	default:
		return a, errors.New("this is a Wayland session of another kind than GNOME, KDE or sway, where reins cannot be sure of a stop chord: log in to one of those or to an X11 desktop")
	}
	return a, nil
}

func (a address) name() string {
	if a.Kind == onX11 {
		return a.X11.Display
	}
	return filepath.Base(a.Wayland)
}

func (a address) platform() string { return a.Kind }

// standsAlone says that another process can connect by the address alone, with nothing of this session's environment.
func (a address) standsAlone() bool { return a.Kind == onX11 || a.Kind == onSway }

// tidiesItself says that the desktop lets go of all that a program held when that program ends.
func (a address) tidiesItself() bool { return a.Kind == onGNOME }

func (a address) open(patiently bool) (BackEnd, error) {
	switch {
	case a.Kind == onSway:
		return sway.Open(a.Wayland, a.Sway)
	case a.Kind == onGNOME:
		return gnome.Open(a.Wayland, a.Token)
	case a.Kind == onKDE:
		return kde.Open(a.Wayland, a.Token)
	case patiently:
		return x11.OpenPatiently(a.X11)
	}
	return x11.Open(a.X11)
}

func newAccess(environ []string) desktop.Accessibility { return atspi.NewReader(environ) }
