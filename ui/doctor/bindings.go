package doctor

import (
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"reins/control"
	"reins/control/proc"
	"reins/ui/client"
	"reins/ui/wire"
)

// binding is a desktop's own use of a stop chord.
type binding struct {
	desktop, action string
	commands        [][]string // free the chord
	undo            string
}

func runCommand(ctx context.Context, command ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	output, err := proc.Output(ctx, command[0], command[1:]...)
	return strings.TrimSpace(output), err
}

// findBinding reads the desktop's settings, as a grab of the chord does not
// always show: GNOME's is of another kind, and Xfce's may come after reins's.
func findBinding(ctx context.Context, chord string) *binding {
	if chord != "Ctrl+Alt+Esc" {
		return nil
	}
	switch desktop := strings.ToUpper(os.Getenv("XDG_CURRENT_DESKTOP")); {
	case strings.Contains(desktop, "XFCE"):
		const channel, property = "xfce4-keyboard-shortcuts", "/commands/custom/<Primary><Alt>Escape"
		if action, err := runCommand(ctx, "xfconf-query", "-c", channel, "-p", property); err == nil && action != "" {
			return &binding{
				desktop: "Xfce", action: action, commands: [][]string{{"xfconf-query", "-c", channel, "-p", property, "-r"}},
				undo: fmt.Sprintf("xfconf-query -c %s -p '%s' -n -t string -s %q", channel, property, action),
			}
		}
	case strings.Contains(desktop, "GNOME"):
		// The second is the chord with Shift, which reins may be holding.
		const schema = "org.gnome.desktop.wm.keybindings"
		var b binding
		for _, key := range []string{"cycle-panels", "cycle-panels-backward"} {
			if keys, err := runCommand(ctx, "gsettings", "get", schema, key); err == nil && strings.Contains(keys, "<Alt>Escape") {
				b.desktop, b.action, b.commands = "GNOME", "cycle-panels", append(b.commands, []string{"gsettings", "set", schema, key, "[]"})
				b.undo += fmt.Sprintf("gsettings set %s %s %q; ", schema, key, keys)
			}
		}
		if b.commands != nil {
			return &b
		}
	case strings.Contains(desktop, "KDE"):
		// Settings from older versions have it still. These are Qt's numbers for the chord, and for KDE's present one, Meta+Ctrl+Esc.
		const old, present = "218103808", "352321536"
		call := func(method string, more ...string) []string {
			return append([]string{"dbus-send", "--print-reply", "--dest=org.kde.kglobalaccel", "/kglobalaccel", "org.kde.KGlobalAccel." + method, "array:string:kwin,Kill Window,KWin,Kill Window"}, more...)
		}
		if keys, err := runCommand(ctx, call("shortcut")...); err == nil && strings.Contains(keys, "int32 "+old) {
			return &binding{
				desktop: "KDE", action: "Kill Window", commands: [][]string{call("setForeignShortcut", "array:int32:"+present)},
				undo: "set it back from Meta+Ctrl+Esc in System Settings",
			}
		}
	}
	return nil
}

func (b *binding) free(ctx context.Context) error {
	for _, command := range b.commands {
		if _, err := runCommand(ctx, command...); err != nil {
			return err
		}
	}
	if findBinding(ctx, "Ctrl+Alt+Esc") != nil {
		return fmt.Errorf("`%s` changed nothing", strings.Join(b.commands[0], " "))
	}
	return nil
}

// rearm gives the desktop a moment to drop its grab.
func rearm(ctx context.Context, c *client.Client, status wire.Status, chord int) wire.Status {
	for range 20 {
		fresh, err := c.Rearm(ctx)
		if err != nil {
			break
		}
		status = fresh
		if status.Chords[chord].Armed && !status.Chords[chord].Owned {
			break
		}
		if err := control.Sleep(ctx, 100*time.Millisecond); err != nil {
			break
		}
	}
	return status
}
