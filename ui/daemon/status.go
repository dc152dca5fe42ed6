package daemon

import (
	"fmt"

	"reins/tools/private"
	"reins/ui/hotkey"
	"reins/ui/wire"
)

func (d *daemon) status() wire.Status {
	status := wire.Status{Version: d.Version, MCPStopped: d.runner.MCPStopped()}
	_, err := d.desktops.Person()
	status.Chords, status.Platform = d.hotkey.Chords(), d.desktops.Platform()
	if err != nil {
		for i := range status.Chords {
			status.Chords[i].Armed, status.Chords[i].Problem = false, "there is no display"
		}
	} else {
		err = d.hotkey.Armed()
	}
	status.Hotkey, status.DesktopProblem, status.PrivateProblem = hotkey.Best(status.Chords), problem(err), problem(private.Check())
	if member := d.fleet.Load(); member != nil {
		status.Fleet, status.FleetProblem = member.Name, problem(member.Problem())
	}
	if trayProblem := d.trayProblem.Load(); trayProblem != nil {
		status.TrayProblem = (*trayProblem)()
	}
	return status
}

func problem(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}

func (d *daemon) greet(url string, status wire.Status) {
	fmt.Fprintf(d.Out, "reins %s is listening on %s\n", d.Version, url)
	if status.TrayProblem != "" {
		fmt.Fprintf(d.Out, "There is no tray icon: %s. `reins` opens the dashboard.\n", status.TrayProblem)
	}
	if status.DesktopProblem != "" {
		fmt.Fprintf(d.Out, "Your desktop cannot be used: %s\n", status.DesktopProblem)
		return
	}
	fmt.Fprintf(d.Out, "%s stops everything.\n", status.Hotkey)
	for _, chord := range status.Chords {
		if chord.Owned {
			fmt.Fprintf(d.Out, "%s stops everything too, but another program also acts on it.\n", chord.Name)
		} else if !chord.Armed {
			fmt.Fprintf(d.Out, "%s is not armed: %s.\n", chord.Name, chord.Problem)
		}
	}
}
