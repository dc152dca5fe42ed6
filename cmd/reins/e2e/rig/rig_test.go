package rig

import (
	"path/filepath"
	"testing"
)

func TestReadFileForgivesOnlyAMissingFile(t *testing.T) {
	dir := t.TempDir()
	Equal(t, "a missing file", ReadFile(filepath.Join(dir, "none")), "")
	Equal(t, "it failed the run", readFailed.Load(), false)
	// The report on standard error is expected here, and shown only if the test fails.
	ReadFile(dir)
	Equal(t, "a folder failed the run", readFailed.Swap(false), true)
}
