package main

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// mayImport lists, for each part, the other parts that it may use.
var mayImport = map[string][]string{
	"control":       {},
	"store":         {},
	"tools/desktop": {},
	"hitl":          {"control"},
	"tools":         {"control", "hitl", "tools/desktop"},
	"agent":         {"control", "hitl", "store", "tools", "tools/desktop"},
	"ui":            {"agent", "control", "hitl", "store", "tools", "tools/desktop"},
}

// everyonesPackage may be used by any part, so that a path means the same everywhere.
const everyonesPackage = "reins/control/userpath"

func partOf(path string) string {
	path = strings.TrimPrefix(path, "reins/")
	if strings.HasPrefix(path, "tools/desktop") {
		return "tools/desktop"
	}
	return strings.Split(path, "/")[0]
}

func TestEachPartImportsOnlyWhatIsBelowIt(t *testing.T) {
	listing, err := exec.CommandContext(t.Context(), "go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "reins/...").Output()
	if err != nil || !strings.Contains(string(listing), "reins/hitl ") {
		t.Fatalf("go list: %v", err)
	}
	for line := range strings.Lines(string(listing)) {
		paths := strings.Fields(line)
		part := partOf(paths[0])
		for _, imported := range paths[1:] {
			if used := partOf(imported); strings.HasPrefix(imported, "reins/") && imported != everyonesPackage && part != "cmd" && used != part && !slices.Contains(mayImport[part], used) {
				t.Errorf("%s imports %s", paths[0], imported)
			}
		}
	}
}
