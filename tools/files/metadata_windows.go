package files

import (
	"errors"
	"os"
)

// canReplace is false: a new file would lack the old one's access list and alternate streams.
func canReplace(*os.File) bool { return false }

func copyMetadata(_, _ *os.File) error { return errors.ErrUnsupported }
