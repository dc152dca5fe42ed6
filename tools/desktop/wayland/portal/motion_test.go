//go:build linux

package portal

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestOnlyARecentMotionThatReinsDidNotMakeIsThePersons(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var tracker MotionTracker
		check := func(what string, x float64, want bool) {
			if got := tracker.MovedByPerson(Position{X: x}); got != want {
				t.Errorf("%s: got %t", what, got)
			}
		}
		check("the first look", 100, false)
		check("less than a pixel", 100.5, false)
		check("a motion", 110, true)
		tracker.setMoving(true)
		check("reins's own motion", 300, false)
		tracker.setMoving(false)
		check("where reins left it", 300, false)
		time.Sleep(time.Second)
		check("a motion since a look long ago", 500, false)
	})
}
