package files

import (
	"context"
	"fmt"

	"reins/tools"
)

// backUp makes a write undoable. In a sandbox there is no need, as the write changes no real file.
func backUp(resources *tools.RunResources, path string, data []byte) error {
	if resources.BeforeWrite == nil || resources.Sandbox() != nil {
		return nil
	}
	if err := resources.BeforeWrite(path, data); err != nil {
		return fmt.Errorf("no backup could be made for an undo: %w", unchanged(err))
	}
	return nil
}

// Restore gives a file its old content back, with the care that a tool's write takes.
func Restore(path string, data []byte) error {
	return save(context.Background(), new(tools.RunResources), path, data)
}
