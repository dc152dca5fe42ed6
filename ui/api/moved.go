package api

import "reins/ui/wire"

// These have moved to package wire. The file goes once their last users have followed.
type (
	Answer  = wire.Answer
	Started = wire.Started
	Status  = wire.Status
)
