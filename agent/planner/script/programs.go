package script

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"reins/agent/planner"
	"reins/control/proc"
	"reins/control/userpath"
	"reins/tools/apps"
)

// checkProgram refuses a launch of what is not installed, if the options ask for that.
func (p *Planner) checkProgram(call planner.Call) error {
	var launch struct{ Command string }
	if p.options.Environ == nil || call.Tool != "launch" {
		return nil
	}
	_ = json.Unmarshal(call.Args, &launch) // arguments that do not fit are refused by the tool, in its own words
	program := userpath.Expand(launch.Command)
	switch {
	case program == "", call.Open && strings.Contains(program, "{{"):
	case (proc.Child{Program: program}).NotInstalled():
		if _, err := apps.Find(launch.Command, p.options.Environ); err != nil {
			return fmt.Errorf("launch: %w", err)
		}
	// An earlier step may make the file.
	case filepath.IsAbs(program) && !p.uses["shell"] && !p.uses["write_file"]:
		if _, err := os.Stat(program); err != nil {
			return fmt.Errorf("launch: there is no program %q", launch.Command)
		}
	}
	return nil
}
