package files

import (
	"errors"
	"os"
)

// canStandIn is false: a new file would lack the old one's access list and alternate streams.
func canStandIn(*os.File) bool { return false }

func copyMetadata(_, _ *os.File) error { return errors.ErrUnsupported }
