package desktops

import (
	"reins/tools/desktop"
	"reins/tools/desktop/win32"
)

const wayOut = ""

var accessVariables []string

// address is empty: a session has one desktop.
type address struct{}

func locate(string) (address, error) { return address{}, nil }

func (address) name() string { return "Windows" }

func (address) platform() string { return "Windows (tested under Wine only)" }

func (address) standsAlone() bool { return false }

func (address) tidiesItself() bool { return false }

func (address) open(bool) (BackEnd, error) { return win32.Open() }

func newAccess([]string) desktop.Accessibility { return win32.Automation{} }
