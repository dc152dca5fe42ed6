// Package doctor says what works on this machine, and how to cure the rest.
package doctor

import (
	"context"
	"fmt"
	"strings"

	"reins/control/proc/sandbox"
	"reins/store/config"
	"reins/tools/spelling"
	"reins/ui/client"
	"reins/ui/demo"
	"reins/ui/wire"
)

// Level is how a thing stands.
type Level string

// Only Broken keeps reins from running any task.
const (
	Works   Level = "ok"
	Lacking Level = "warn"
	Broken  Level = "fail"
)

// Finding is one line of the report.
type Finding struct {
	Subject string `json:"subject"`
	Level   Level  `json:"level"`
	Text    string `json:"text"`
}

type report []Finding

// add notes that a thing works unless there is a problem.
func (r *report) add(subject, works, problem string, level Level) {
	if problem == "" {
		problem, level = works, Works
	}
	*r = append(*r, Finding{Subject: subject, Level: level, Text: problem})
}

func errorText(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}

// Examine starts the daemon if need be, as it is the daemon's view that counts.
// With fix it installs what the desktop needs, and frees a stop chord that the desktop has bound.
func Examine(ctx context.Context, home config.Home, fix bool) []Finding {
	var r report
	_, err := home.Load(spelling.Hint)
	r.add("settings", home.ConfigPath(), errorText(err), Broken)
	if err != nil {
		return r
	}
	var status wire.Status
	c, err := client.Ensure(ctx, home)
	if err == nil {
		status, err = c.Status(ctx)
	}
	r.add("daemon", "version "+status.Version+", with its state in "+string(home), errorText(err), Broken)
	if err != nil {
		return r
	}
	if fix {
		status = r.installDesktopSupport(ctx, c, status)
	}
	level := Lacking
	if status.DesktopProblem != "" && status.PrivateProblem != "" {
		level = Broken
	}
	r.add("your desktop", status.Platform, status.DesktopProblem, level)
	if status.Hotkey != "" {
		r.chords(ctx, c, status, fix)
	}
	r.add("private desktops", "Xvfb and openbox are installed", status.PrivateProblem, level)
	r.add("sandbox", "bubblewrap, user namespaces and overlays work", errorText(sandbox.Try(ctx, string(home))), Lacking)
	if status.Fleet != "" {
		r.add("fleet", "joined as "+status.Fleet, status.FleetProblem, Lacking)
	}
	r.add("tray", "the icon is shown", status.TrayProblem, Lacking)
	r.add("demo", "its text editor is installed", errorText(demo.Check()), Lacking)
	r.models(ctx, c)
	return r
}

func (r *report) chords(ctx context.Context, c *client.Client, status wire.Status, fix bool) {
	for i := range status.Chords {
		name, works := status.Chords[i].Name, "armed"
		bound := findBinding(ctx, name)
		if bound != nil && fix {
			if err := bound.free(ctx); err != nil {
				r.add(name, "", fmt.Sprintf("%s would not let go of it: %v", bound.desktop, err), Lacking)
				continue
			}
			works, bound = fmt.Sprintf("armed, and no longer %s's %s; to undo that: %s", bound.desktop, bound.action, bound.undo), nil
			status = rearm(ctx, c, status, i)
		}
		problem := status.Chords[i].Problem
		if bound != nil && problem == "" {
			problem = fmt.Sprintf("it stops reins, but it is also %s's %s: `reins doctor --fix` frees it", bound.desktop, bound.action)
		} else if status.Chords[i].Owned {
			problem = "it stops reins, but another program acts on it too: free it in that program's shortcuts, or set other hotkeys in config.yaml"
		}
		r.add(name, works, problem, Lacking)
	}
}

func (r *report) models(ctx context.Context, c *client.Client) {
	providers, err := c.Providers(ctx)
	var ready []string
	for _, provider := range providers {
		if provider.Key != config.NoKey {
			ready = append(ready, fmt.Sprintf("%s (key in the %s)", provider.Name, provider.Key))
		} else if !provider.NeedsKey && len(provider.Models) > 0 {
			ready = append(ready, fmt.Sprintf("%s (%d installed)", provider.Name, len(provider.Models)))
		}
	}
	problem := errorText(err)
	if err == nil && len(ready) == 0 {
		problem = "none is set up: `reins login` keeps an API key; scripts need none"
	}
	r.add("models", strings.Join(ready, ", "), problem, Lacking)
}
