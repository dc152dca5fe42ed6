package browser

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"reins/tools"
	"reins/tools/desktop"
)

const (
	// fieldWait is how long a field gets to take the keyboard, or to show what was typed.
	fieldWait = time.Second
)

// until asks the page again and again, up to fieldWait, and returns the last answer.
func until[T comparable](tab context.Context, want T, function string, ref int) (got T, err error) {
	ended := poll(tab, fieldWait, func(late bool) bool {
		got, err = ask[T](tab, function+"(%d)", ref)
		return err != nil || got == want || late
	})
	return got, cmp.Or(ended, err)
}

// fill types into the field that has just been clicked, and checks what it then holds.
func (b browse) fill(ctx, tab context.Context, env *tools.Env, element located) error {
	press := func(chord ...desktop.Key) error { return env.Seat.Key(ctx, chord, 0, 1) }
	typed, _ := tools.Typeable(*b.Text)
	want, submits := strings.CutSuffix(string(typed), "\n")
	var err error
	if element.Select {
		// The click has opened its list, where typing picks an entry.
		if err = env.Seat.Quiet(ctx); err == nil {
			err = env.Seat.Type(ctx, []rune(want+"\n"), 0)
		}
	} else if focused, _ := until(tab, true, "focused", b.Ref); !focused {
		return fmt.Errorf("element %d did not take the keyboard, so nothing was typed", b.Ref)
	} else if err = press(desktop.Ctrl, 'a'); err == nil && want == "" {
		err = press(desktop.Backspace)
	} else if err == nil {
		err = env.Seat.Type(ctx, []rune(want), 0)
	}
	if err != nil {
		return err
	}
	// What it holds is not told, as it may be a password.
	if got, err := until(tab, want, "value", b.Ref); err == nil && got != want {
		return fmt.Errorf("the text was typed, but element %d now holds something else, and Enter was not pressed: read the page", b.Ref)
	}
	if submits && !element.Select {
		return press(desktop.Return)
	}
	return context.Cause(ctx)
}
