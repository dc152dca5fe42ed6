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

// fieldWait is how long a field gets to take the keyboard, or to show what was typed.
const fieldWait = time.Second

// awaitValue asks the page again and again, up to fieldWait, and returns the last answer.
func awaitValue[T comparable](tab context.Context, want T, function string, ref int) (got T, err error) {
	ended := poll(tab, fieldWait, func(late bool) bool {
		got, err = callPage[T](tab, function+"(%d)", ref)
		return err != nil || got == want || late
	})
	return got, cmp.Or(ended, err)
}

// fill types into the field that has just been clicked, and checks what it then holds.
func (b browse) fill(ctx, tab context.Context, env *tools.Env, element elementPosition) error {
	typed, _ := tools.Typeable(*b.Text)
	want, submits := strings.CutSuffix(string(typed), "\n")
	var err error
	if element.Select {
		err = chooseOption(ctx, env, want)
	} else {
		err = replaceText(ctx, tab, env, b.Ref, want)
	}
	if err != nil {
		return err
	}
	// The error does not quote the value, as it may be a password.
	if got, err := awaitValue(tab, want, "value", b.Ref); err == nil && got != want {
		return fmt.Errorf("the text was typed, but element %d now holds something else, and Enter was not pressed: read the page", b.Ref)
	}
	if submits && !element.Select {
		return pressKeys(ctx, env, desktop.Return)
	}
	return context.Cause(ctx)
}

// chooseOption picks an entry by typing it into the list that the click has opened.
func chooseOption(ctx context.Context, env *tools.Env, option string) error {
	if err := env.Seat.Quiet(ctx); err != nil {
		return err
	}
	return env.Seat.Type(ctx, []rune(option+"\n"), 0)
}

// replaceText selects all of a field's text, and types over it.
func replaceText(ctx, tab context.Context, env *tools.Env, ref int, text string) error {
	if focused, _ := awaitValue(tab, true, "focused", ref); !focused {
		return fmt.Errorf("element %d did not take the keyboard, so nothing was typed", ref)
	}
	if err := pressKeys(ctx, env, desktop.Ctrl, 'a'); err != nil {
		return err
	}
	if text == "" {
		return pressKeys(ctx, env, desktop.Backspace)
	}
	return env.Seat.Type(ctx, []rune(text), 0)
}

func pressKeys(ctx context.Context, env *tools.Env, chord ...desktop.Key) error {
	return env.Seat.Key(ctx, chord, 0, 1)
}
