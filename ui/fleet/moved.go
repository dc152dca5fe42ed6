package fleet

import "reins/ui/fleet/fleetinfo"

// These have moved to fleetinfo. The file goes once ui/api, ui/cli and ui/client have followed.
var (
	ErrNotYours     = fleetinfo.ErrNotYours
	IsTask          = fleetinfo.IsTask
	StopAtNextStart = fleetinfo.StopAtNextStart
)

// These too.
const (
	Server   = fleetinfo.Server
	StopWait = fleetinfo.StopWait
)
