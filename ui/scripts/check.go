// Package scripts prepares scripts for the dashboard: it checks one before the library takes it,
// and makes a script or a past task ready for the form that runs it. It opens no file that a script names.
package scripts

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"reins/agent/planner/script"
	"reins/tools"
	"reins/ui/wire"
)

var lineInMessage = regexp.MustCompile(`\b[lL](?:ine )?(\d+)\b`)

// Check reads a script as the library would keep it. The script is of use only if the check has no problem.
func Check(text []byte, registry tools.Registry) (script.Script, wire.ScriptCheck) {
	s, err := script.Parse(text, registry)
	check := wire.ScriptCheck{Title: s.Name}
	if err == nil {
		err = checkWhole(s, registry, &check)
	}
	if err != nil {
		check.Problem = err.Error()
		if found := lineInMessage.FindStringSubmatch(check.Problem); found != nil {
			check.Line, _ = strconv.Atoi(found[1]) // one that is too large is no line
		}
	}
	return s, check
}

func checkWhole(s script.Script, registry tools.Registry, check *wire.ScriptCheck) error {
	if err := checkNoPassword(s, registry); err != nil {
		check.HoldsPassword = true
		return err
	}
	var first script.Step
	for name, step := range s.MissingImages(registry) {
		if check.MissingImages == nil {
			first = step
		}
		if !slices.Contains(check.MissingImages, name) {
			check.MissingImages = append(check.MissingImages, name)
		}
	}
	if check.MissingImages != nil {
		return faultAt(first, fmt.Errorf("the script looks for pictures that it does not hold: %s. Choose them under Add the pictures, and they are copied into it", strings.Join(check.MissingImages, ", ")))
	}
	outline, err := inspect(s, registry)
	if err == nil {
		check.Outline = &outline
	}
	return err
}

// inspect checks a script whose values are yet to be given, but for their defaults.
func inspect(s script.Script, registry tools.Registry) (script.Outline, error) {
	return script.Inspect(s, script.Options{Tools: registry, Later: s.Columns(nil).Needed})
}

func faultAt(step script.Step, err error) error {
	if step.Line == 0 {
		return fmt.Errorf("step %d: %w", step.Position, err)
	}
	return fmt.Errorf("line %d (step %d): %w", step.Line, step.Position, err)
}

var errSpelledOut = errors.New(`the library keeps no password: write "{{password}}" in its place, add the line "secrets: [password]" at the top, and each run asks for it`)

// checkNoPassword refuses a script that spells out what it calls a password, in a step or as a default.
func checkNoPassword(s script.Script, registry tools.Registry) error {
	takesValues := s.TakesValues(script.Values{})
	for _, step := range s.All() {
		passwords := passwordsOf(step, registry)
		// Beside a mark, the rest may be a user's name. Without params, a mark is still one for a table.
		if slices.ContainsFunc(passwords, func(text string) bool { return text != "" }) && !slices.ContainsFunc(passwords, hasMark) {
			return faultAt(step, errSpelledOut)
		}
	}
	defaults := s.Defaults()
	for _, name := range passwordNames(s, registry) {
		if takesValues && defaults[name] != "" {
			return fmt.Errorf("the library keeps no password: remove the default of %s under params, and each run asks for it", name)
		}
	}
	return nil
}

func hasMark(text string) bool {
	return script.BetweenMarks(text, func(string) string { return "" }) != ""
}

func passwordsOf(step script.Step, registry tools.Registry) []string {
	action, _ := registry.Decode(step.Tool, step.Args) // Inspect reports what is wrong with a step
	if confidential, ok := action.(tools.Confidential); ok {
		return confidential.Passwords()
	}
	return nil
}

// passwordNames lists the script's secrets, and the names that it types as a password.
func passwordNames(s script.Script, registry tools.Registry) (names []string) {
	for _, name := range s.Secrets {
		names = append(names, script.Fold(name))
	}
	for _, step := range s.All() {
		// Of a user's name, a tab and a password, only the last is surely one.
		passwords := slices.DeleteFunc(passwordsOf(step, registry), func(text string) bool { return text == "" })
		if len(passwords) > 0 {
			names = append(names, script.Fold(strings.Trim(passwords[len(passwords)-1], "{}")))
		}
	}
	return names
}
