package e2e

import (
	"fmt"
	"image"
	"image/color"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/godbus/dbus/v5"

	"reins/agent"
	"reins/cmd/reins/e2e/rig"
	"reins/control"
	"reins/store"
)

// panelLayout is a panel at the top left that holds nothing but the tray.
const panelLayout = `<channel name="xfce4-panel" version="1.0"><property name="configver" type="int" value="2"/>
<property name="panels" type="array"><value type="int" value="1"/><property name="panel-1" type="empty">
<property name="position" type="string" value="p=6;x=0;y=0"/><property name="size" type="uint" value="40"/><property name="position-locked" type="bool" value="true"/>
<property name="plugin-ids" type="array"><value type="int" value="1"/></property></property></property>
<property name="plugins" type="empty"><property name="plugin-1" type="string" value="systray"><property name="square-icons" type="bool" value="true"/></property></property></channel>`

var trayIcon = image.Pt(20, 20)

// xfceHome gives the screen's later programs settings of their own, and a bus.
func xfceHome(t *testing.T, screen *rig.Screen, channel, settings string) *dbus.Conn {
	home := t.TempDir()
	dir := filepath.Join(home, "xfce4/xfconf/xfce-perchannel-xml")
	rig.Must(t, os.MkdirAll(dir, 0o700))
	rig.Must(t, os.WriteFile(filepath.Join(dir, channel+".xml"), []byte(settings), 0o600))
	screen.Env = append(screen.Env, "XDG_CONFIG_HOME="+home, "XDG_CURRENT_DESKTOP=XFCE")
	return screen.WithBus()
}

// fakeBrowser puts an xdg-open on the path that writes its link to the returned file.
func fakeBrowser(t *testing.T, r *rig.Reins) string {
	opener := rig.WriteFile(t, "xdg-open", "#!/bin/sh\necho \"$1\" >> \"$0.link\"\n")
	r.Env = append(r.Env, "PATH="+filepath.Dir(opener)+":"+os.Getenv("PATH"))
	return opener + ".link"
}

// trayMenu reads and clicks the menu as a panel does.
type trayMenu struct {
	t      *testing.T
	object dbus.BusObject
}

func (m trayMenu) items() (labels []string, ids map[string]int32) {
	var revision uint32
	var root struct {
		ID         int32
		Properties map[string]dbus.Variant
		Children   []dbus.Variant
	}
	ids = map[string]int32{}
	if m.object.Call("com.canonical.dbusmenu.GetLayout", 0, int32(0), int32(-1), []string{}).Store(&revision, &root) != nil {
		return nil, ids
	}
	for _, child := range root.Children {
		item := root
		item.Properties = nil
		rig.Must(m.t, child.Store(&item))
		if item.Properties["visible"].Value() == false {
			continue
		}
		label, _ := item.Properties["label"].Value().(string)
		ids[label] = item.ID
		if item.Properties["enabled"].Value() == false {
			label = "(" + label + ")"
		}
		labels = append(labels, label)
	}
	return labels, ids
}

func (m trayMenu) await(want string) {
	m.t.Helper()
	rig.Eventually(m.t, "the menu "+want, func() bool { labels, _ := m.items(); return strings.HasPrefix(strings.Join(labels, "|"), want) })
}

func (m trayMenu) click(label string) {
	_, ids := m.items()
	rig.Must(m.t, m.object.Call("com.canonical.dbusmenu.Event", 0, ids[label], "clicked", dbus.MakeVariant(""), uint32(0)).Err)
}

func TestTrayInARealPanel(t *testing.T) {
	if rig.Raced {
		t.Skip("godbus overwrites a property in place, so an icon that changes while a panel fetches it is a data race inside that library")
	}
	t.Parallel()
	d := unservedDesk(t, "")
	bus := xfceHome(t, d.screen, "xfce4-panel", panelLayout)
	d.Reins = rig.NewHome(t, d.screen.Env, "")
	opened := fakeBrowser(t, d.Reins)
	d.Serve()
	rig.Eventually(t, "word of the missing panel", func() bool { return strings.Contains(d.Daemon.Err.String(), "There is no tray icon: no panel") })
	d.screen.Start("xfce4-panel", "--disable-wm-check", "--sm-client-disable")
	menu := trayMenu{t, bus.Object(fmt.Sprintf("org.kde.StatusNotifierItem-%d-1", d.Info.PID), "/StatusNotifierItem/menu")}
	shows := func(colour color.RGBA, items string) {
		t.Helper()
		menu.await(items)
		rig.Eventually(t, fmt.Sprint("an icon in ", colour), func() bool {
			for x := range 40 {
				if got := d.screen.Pixel(image.Pt(x, trayIcon.Y)); near(got.R, colour.R) && near(got.G, colour.G) && near(got.B, colour.B) {
					return true
				}
			}
			return false
		})
	}
	shows(color.RGBA{R: 0x8a, G: 0x91, B: 0x9c}, "(No task is running)||(Pause)|(Resume)|Stop all||Open dashboard|Record a chore|Quit")

	steps := rig.Steps(t, "wait: {for: {window: Go}}", clickSpot)
	steps.Name = "my_task"
	id := d.Submit(agent.Request{Script: steps})
	shows(color.RGBA{R: 0xff, G: 0x4d, B: 0x14}, "Running: my__task||Pause|(Resume)")
	menu.click("Pause")
	shows(color.RGBA{R: 0x3b, G: 0x82, B: 0xf6}, "Paused: my__task||(Pause)|Resume")
	menu.click("Resume")
	d.screen.RecorderWith(rig.RecorderOptions{Title: "Go", Bounds: aside})
	shows(color.RGBA{R: 0xf0, G: 0xa8}, "Waiting for you: my__task")
	menu.click("Open dashboard")
	menu.click("Open dashboard")
	rig.Eventually(t, "the browser", func() bool { return strings.HasPrefix(rig.ReadFile(opened), d.Info.URL+"/login?code=") })

	// The person opens the real menu, and picks its third entry that is enabled.
	const down, enter = 116, 36
	d.person.Click(trayIcon, 1)
	rig.Eventually(t, "the menu to open", func() bool { return menuIsOpen(t, d.screen) })
	d.screen.Shot("tray-menu")
	for _, key := range []byte{down, down, down, enter} {
		d.person.Tap(key)
	}
	rig.Equal(t, "what stopped it", d.Ended(id, userStop).Detail, "stopped by the tray")

	// A script that does the same cannot resume another task.
	paused := d.Submit(agent.Request{Desktop: "private", Script: rig.Steps(t, longWait)})
	d.Control(paused, "pause")
	time.Sleep(control.Cooldown)
	d.Complete("click: {x: 20, y: 20}", "wait: {ms: 1000}", "key: {keys: down, repeat: 3}", "key: {keys: enter}", "wait: {ms: 500}")
	rig.Equal(t, "the menu is open", menuIsOpen(t, d.screen), false)
	rig.Equal(t, "the paused task", d.Task(paused).Status, store.Paused)

	rig.Equal(t, "pages that the double click opened", strings.Count(rig.ReadFile(opened), "\n"), 1)
	menu.click("Quit")
	d.Daemon.Succeed()
	rig.Equal(t, "the paused task", d.Await(paused, store.RunFinished).Reason, "user_stop")
}

func near(a, b uint8) bool { return max(a, b)-min(a, b) < 24 }

// menuIsOpen looks below the icon for a window that no window manager lists.
func menuIsOpen(t *testing.T, screen *rig.Screen) bool {
	display := screen.Open()
	defer display.Close()
	id, err := display.At(trayIcon.Add(image.Pt(5, 60)))
	rig.Must(t, err)
	return id != 0
}

func TestNotificationsInARealNotificationDaemon(t *testing.T) {
	t.Parallel()
	d := unservedDesk(t, "")
	bus := d.screen.WithBus()
	d.screen.Start("dunst", "-config", rig.WriteFile(t, "dunstrc", "[global]\nmarkup = full\nmouse_left_click = do_action, close_current\n[once]\ndefault_action_name = once\naction_name = once\n"))
	rig.AwaitName(t, bus, "org.freedesktop.Notifications")
	d.Reins = rig.NewHome(t, d.screen.Env, "").Serve()
	dunst := bus.Object("org.freedesktop.Notifications", "/org/freedesktop/Notifications")
	displayed := func(n uint32) {
		t.Helper()
		rig.Eventually(t, fmt.Sprint(n, " notifications"), func() bool {
			count, err := dunst.GetProperty("org.dunstproject.cmd0.displayedLength")
			return err == nil && count.Value() == n
		})
	}
	dismiss := func(want ...string) {
		t.Helper()
		rig.Eventually(t, want[0], func() bool {
			var history []map[string]dbus.Variant
			rig.Must(t, dunst.Call("org.dunstproject.cmd0.NotificationCloseAll", 0).Err)
			rig.Must(t, dunst.Call("org.dunstproject.cmd0.NotificationListHistory", 0).Store(&history))
			return slices.ContainsFunc(history, func(n map[string]dbus.Variant) bool {
				return n["summary"].Value() == want[0] && strings.Contains(fmt.Sprint(n["body"].Value()), want[1])
			})
		})
	}

	id := d.Unallowed(rig.Type("<b>hi</b>"))
	displayed(1)
	d.screen.Shot("notification")
	time.Sleep(timeToRead)
	d.person.Click(image.Pt(1150, 70), 1)
	d.Ended(id, "completed")
	rig.Equal(t, "text", d.window.Text(), "<b>hi</b>")
	dismiss("A task asks for input", "&lt;b&gt;hi&lt;/b&gt;")
	dismiss("Task completed", "Untitled script")

	// Word of the last task must not cover what the next one clicks.
	d.Complete("windows:")
	displayed(1)
	d.Script(longWait)
	displayed(0)
	d.person.Chord()
	dismiss("Task stopped", "stopped by Ctrl+Alt+Esc")
}

func TestTheDaemonOutlivesItsBus(t *testing.T) {
	t.Parallel()
	d := unservedDesk(t, "")
	bus := d.screen.WithBus()
	d.Reins = rig.NewHome(t, d.screen.Env, "").Serve()
	rig.AwaitName(t, bus, fmt.Sprintf("org.kde.StatusNotifierItem-%d-1", d.Info.PID))
	d.screen.Bus.End()
	d.Complete("wait: {ms: 300}", rig.Type("alive"))
	stopsWaiting(t, d, d.person.Chord)
}
