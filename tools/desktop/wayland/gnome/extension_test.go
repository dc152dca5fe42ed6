//go:build linux

package gnome

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestTheExtensionListsEachLaterShellThatCanLoadIt(t *testing.T) {
	for _, c := range []struct {
		installedOn int
		later       string
		listed      bool
	}{{43, "43", true}, {43, "44", true}, {43, "45", false}, {45, "45", true}, {48, "50", true}, {51, "70", true}, {120, "121", true}} {
		dir := t.TempDir()
		if err := write(dir, c.installedOn); err != nil {
			t.Fatal(err)
		}
		data, err := os.ReadFile(filepath.Join(dir, "metadata.json"))
		if err != nil {
			t.Fatal(err)
		}
		var metadata struct {
			Versions []string `json:"shell-version"`
		}
		if err := json.Unmarshal(data, &metadata); err != nil || slices.Contains(metadata.Versions, c.later) != c.listed {
			t.Errorf("installed on %d, it should list %s: %t; got %v, %v", c.installedOn, c.later, c.listed, metadata.Versions, err)
		}
	}
}
