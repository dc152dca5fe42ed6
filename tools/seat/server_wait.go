package seat

import (
	"cmp"
	"time"
)

const (
	// serverLimit is how long an application may wait for a server, or show a busy cursor.
	serverLimit = 5 * time.Second
	// quickAnswer is an answer that marks no new stage: some applications ask all the time.
	quickAnswer = 200 * time.Millisecond
)

// serverWait follows an application that is idle only because it waits for another program's answer.
type serverWait struct {
	// since is when the action began. Earlier requests are not its doing.
	since time.Time
	// waitingSince is when the application was first found waiting; zero while it does not.
	waitingSince time.Time
	// over says that the limit has passed.
	over bool
}

// isWaiting reports whether the application has a request open or shows a busy cursor, within the limit for that.
func (w *serverWait) isWaiting(work *workload, progress *progress) bool {
	if w.over {
		return false
	}
	requests, now := work.requests(w.since), time.Now()
	waited, late := now.Sub(cmp.Or(w.waitingSince, now)), now.Sub(progress.began) >= serverLimit
	if len(requests) == 0 && !work.cursorIsBusy() {
		if waited > quickAnswer {
			progress.advance()
		}
		w.waitingSince, w.over = time.Time{}, late
		return false
	}
	if late && waited >= quietLimit {
		work.giveUpOnRequests(requests)
		w.over, progress.gaveUp = true, true
		return false
	}
	w.waitingSince = cmp.Or(w.waitingSince, now)
	return true
}
