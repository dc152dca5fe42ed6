package e2e

import (
	"fmt"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/godbus/dbus/v5"

	"reins/cmd/reins/e2e/rig"
)

func TestAWorkerThatDoesNotConfirmIsNamedWhereThePersonLooks(t *testing.T) {
	t.Parallel()
	tm := newTeam(t)
	tm.ann.CLI("quit").Succeed()
	bus := tm.ann.screen.WithBus()
	tm.ann.screen.Start("dunst")
	rig.AwaitName(t, bus, "org.freedesktop.Notifications")
	tm.ann.Env = append(slices.Clone(tm.ann.screen.Env), "REINS_HOME="+string(tm.ann.Home))
	joined(tm.ann.Serve(), t)
	page := tm.ann.Browse("/fleet")
	page.Shows("#fleet", "bo idle")
	typing, behind := tm.typeOnBo(t)
	tm.bo.Daemon.Signal(syscall.SIGSTOP)
	tm.ann.person.Chord()
	page.Shows("#problem", "not confirmed by bo")
	page.Shot("fleet-unconfirmed")
	tm.ann.screen.Shot("fleet-unconfirmed-notification")
	dunst := bus.Object("org.freedesktop.Notifications", "/org/freedesktop/Notifications")
	rig.Eventually(t, "the notification", func() bool {
		var history []map[string]dbus.Variant
		rig.Must(t, dunst.Call("org.dunstproject.cmd0.NotificationCloseAll", 0).Err)
		rig.Must(t, dunst.Call("org.dunstproject.cmd0.NotificationListHistory", 0).Store(&history))
		return strings.Contains(fmt.Sprint(history), "not confirmed by bo")
	})
	rig.Contains(t, tm.ann.HTTP("POST", "/api/tasks/stop-all", "").Body, `"unconfirmed":["bo"]`)
	stop := tm.ann.CLI("stop")
	rig.Equal(t, "exit code", stop.Code(), 1)
	rig.Contains(t, stop.Err.String(), "not confirmed by bo")

	tm.bo.Daemon.Signal(syscall.SIGCONT)
	rig.Eventually(t, "the worker's word", func() bool { return !strings.Contains(tm.ann.HTTP("GET", "/api/fleet", "").Body, "unconfirmed") })
	rig.Eventually(t, "the task's end", func() bool { return !tm.bo.Task(typing).Status.Live() })
	tm.drain(t)
	tm.cy.comesTo(t, behind, userStop)
}
