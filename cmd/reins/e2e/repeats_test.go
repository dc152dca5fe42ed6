package e2e

import (
	"fmt"
	"strings"
	"testing"

	"reins/agent/planner/model/modeltest"
	"reins/cmd/reins/e2e/rig"
	"reins/store"
)

// clockAndCounter is a window with a clock that shows seconds, a button that counts, and a label that does nothing.
const clockAndCounter = `wm title . Tally
wm geometry . 400x300+100+100
set count 0
place [label .clock -textvariable now] -x 280 -y 0
place [button .add -textvariable count -command {incr count; puts $count; flush stdout}] -x 0 -y 0 -width 200 -height 150
proc tick {} {set ::now [clock format [clock seconds] -format %T]; after 100 tick}
tick`

func TestAClockHidesNoCircleAndACounterIsNone(t *testing.T) {
	rig.Slow(t)
	t.Parallel()
	d, model := modelDesk(t, "")
	tally := rig.Command(t, d.screen.Env, "wish", rig.WriteFile(t, "tally.tcl", clockAndCounter)).Begin()
	corner := d.screen.AwaitWindow("Tally").Bounds.Min
	turn, x := 0, corner.X+300
	model.Respond = func(modeltest.Seen) reply {
		turn++
		if turn > 12 {
			return finished
		}
		return calls(act("left_click", fmt.Sprintf(`{"coordinate":[%d,%d]}`, x+turn, corner.Y+100)))
	}
	d.Ended(d.Goal("Click beside the button"), "needs_input/repeating")

	turn, x = 0, corner.X+100
	id := d.Goal("Count to twelve")
	d.Ended(id, "completed")
	rig.Eventually(t, "twelve clicks", func() bool { return strings.HasSuffix(tally.Out.String(), "\n12\n") })
	rig.Equal(t, "notices", len(d.Events(id, store.Notice)), 0)
}
