//go:build !linux

package intake

import "time"

// NewActivity sees nothing of any process on this system.
func NewActivity() Activity { return unseen{} }

type unseen struct{}

func (unseen) Working([]int) []Worker                     { return nil }
func (unseen) WorkingIn([]int) []Worker                   { return nil }
func (unseen) Wakes(Worker) (int, bool)                   { return 0, false }
func (unseen) Services(int) []int                         { return nil }
func (unseen) Requests([]int, time.Duration) []Connection { return nil }
func (unseen) WatchTimers([]int) Timers                   { return unseen{} }
func (unseen) Next([]int) time.Time                       { return time.Now() }
