package desktops

import (
	"reins/tools/desktop"
	"reins/tools/desktop/darwin"
)

const wayOut = " (reins for macOS is compiled, never run)"

var accessVariables []string

// address is empty: a session has one desktop.
type address struct{}

func locate(string) (address, error) { return address{}, nil }

func (address) name() string { return "macOS" }

func (address) platform() string { return "macOS (compiled, never run)" }

func (address) standsAlone() bool { return false }

func (address) tidiesItself() bool { return false }

func (address) open(bool) (BackEnd, error) { return darwin.Open() }

func newAccess([]string) desktop.Accessibility { return darwin.Accessibility{} }
