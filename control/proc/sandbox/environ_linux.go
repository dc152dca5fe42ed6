package sandbox

import (
	"slices"
	"strings"
)

// passedVariables lists what is safe, as nobody could list all that holds a secret or leads to a socket.
var passedVariables = strings.Fields("PATH USER LOGNAME SHELL TZ LANG LANGUAGE XDG_DATA_DIRS XDG_CONFIG_DIRS")

// environ is what a program in the sandbox starts with.
func (s Spec) environ() []string {
	passed := slices.DeleteFunc(slices.Clone(s.Environ), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return !slices.Contains(passedVariables, name) && !slices.Contains(localeVariables, name)
	})
	return append(passed, "HOME="+s.Home)
}

// localeVariables are named one by one, as SSH users smuggle other values in names that begin with LC_.
var localeVariables = strings.Fields(`LC_ALL LC_ADDRESS LC_COLLATE LC_CTYPE LC_IDENTIFICATION LC_MEASUREMENT
	LC_MESSAGES LC_MONETARY LC_NAME LC_NUMERIC LC_PAPER LC_TELEPHONE LC_TIME`)
