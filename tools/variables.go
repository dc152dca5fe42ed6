package tools

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Variables is the argument that adds to a program's environment.
type Variables map[string]string

// Check refuses a name that no environment can hold.
func (v Variables) Check() error {
	for name := range v {
		if name == "" || strings.Contains(name, "=") {
			return fmt.Errorf("%q cannot be the name of a variable", name)
		}
	}
	return nil
}

// Entries returns them as NAME=value, in order.
func (v Variables) Entries() (entries []string) {
	for _, name := range slices.Sorted(maps.Keys(v)) {
		entries = append(entries, name+"="+v[name])
	}
	return entries
}
