package wire

import "reins/store"

// LiveTask is a task of this machine that has yet to end.
type LiveTask struct {
	ID     string       `json:"id"`
	Title  string       `json:"title"`
	Status store.Status `json:"status"`
}
