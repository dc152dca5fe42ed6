package condition_test

import (
	"errors"
	"image"
	"testing"
	"testing/synctest"
	"time"

	"reins/tools"
	"reins/tools/condition"
	"reins/tools/desktop"
	"reins/tools/tooltest"
)

func TestGoneTurnsEachConditionRound(t *testing.T) {
	for name, there := range map[string]condition.Condition{"text": {Text: "loading"}, "element": {Name: "Load"}, "window": {Window: "Busy"}, "text in a window": {Text: "loading", Window: "Busy"}} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				desk, env := tooltest.NewDesktop(t)
				ctx, bounds := tooltest.RunContext(t), image.Rect(10, 10, 200, 100)
				window := desk.Open(desktop.Window{Title: "Busy", Bounds: bounds})
				window.SetElements(desktop.Element{Role: desktop.RoleLabel, Name: "Loading…", Bounds: bounds})
				gone := there
				gone.Gone = true

				if match, err := there.Await(ctx, env, 0); err != nil || match.Window.Title != "Busy" {
					t.Errorf("while it is there: %+v, %v", match, err)
				}
				_, err := gone.Await(ctx, env, 0)
				tooltest.WantError(t, err, "it is still there")

				began := time.Now()
				time.AfterFunc(5*time.Second, window.Close)
				if _, err := gone.Await(ctx, env, time.Minute); err != nil || time.Since(began) < 5*time.Second {
					t.Errorf("after %s: %v", time.Since(began), err)
				}
				if _, err := there.Await(ctx, env, 0); !errors.Is(err, tools.ErrGone) || !errors.As(err, new(condition.Unmet)) {
					t.Errorf("once it has gone: %v", err)
				}
			})
		})
	}
}

func TestAnElementOfAWindowThatCannotBeReadIsNotGone(t *testing.T) {
	desk, env := tooltest.NewDesktop(t)
	desk.Open(desktop.Window{Title: "Mute", Bounds: image.Rect(10, 10, 200, 100)})
	_, err := condition.Condition{Name: "Save", Window: "Mute", Gone: true}.Await(tooltest.RunContext(t), env, 0)
	tooltest.WantError(t, err, "no accessibility tree")
}

func TestAFaultyConditionIsNamed(t *testing.T) {
	for says, faulty := range map[string]condition.Condition{"needs a window": {Gone: true}, "text is empty": {Text: " "}, "only with a window": {Text: "a", Name: "b"}} {
		tooltest.WantError(t, faulty.Check(), says)
	}
}
