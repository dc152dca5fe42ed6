package hitl

import (
	"strings"
	"testing"
)

func TestAProfileNameIsSafeAsAFolderName(t *testing.T) {
	for name, allowed := range map[string]bool{
		"work": true, "Büro_2.a-b": true, strings.Repeat("é", 60): true,
		strings.Repeat("a", 61): false, "": false, ".hidden": false, "a/b": false, "work\n": false,
	} {
		if _, err := ProfileScope(name); (err == nil) != allowed {
			t.Errorf("%q: got %v, want allowed to be %t", name, err, allowed)
		}
	}
}
