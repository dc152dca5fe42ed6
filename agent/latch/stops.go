package latch

import (
	"encoding/json"
	"log/slog"
	"time"

	"reins/control"
	"reins/control/latch"
)

// stop is one stop of everything. Its time is also its identity.
type stop struct {
	At      time.Time      `json:"at"`
	Reason  control.Reason `json:"reason"`
	Message string         `json:"message"`
}

// hits reports whether the stop came after a request began. A stop that seems
// to lie in the future, because the clock has been set back, hits nothing.
func (s stop) hits(began time.Time) bool {
	return !began.IsZero() && began.Before(s.At) && !s.At.After(time.Now())
}

// lastStop is the latest stop of everything. It is the note of a latch that is
// never lifted, and that `reins stop` sets itself when there is no daemon.
type lastStop struct{ file *latch.Latch }

func (l lastStop) set(cause *control.Cause) {
	note, _ := json.Marshal(stop{At: time.Now(), Reason: cause.Reason, Message: cause.Message}) // plain data cannot fail
	l.file.SetWithNote(note)
}

// get returns the zero stop if there has been none.
func (l lastStop) get() (latest stop) {
	note, err := l.file.Note()
	if err == nil && len(note) > 0 {
		err = json.Unmarshal(note, &latest)
	}
	if err != nil {
		slog.Warn("an earlier stop may have been forgotten", "error", err)
	}
	return latest
}
