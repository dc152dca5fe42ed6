package computer_test

import (
	"context"
	"fmt"
	"image"
	"image/color"
	"strings"
	"testing"

	"reins/tools"
	"reins/tools/computer"
	"reins/tools/desktop"
	"reins/tools/tooltest"
)

// longText is three pages of a letter, which is the next of the alphabet at each reading.
type longText struct {
	desktop.Accessibility
	desktop.TextReader
	readings rune
}

func (l *longText) Read(context.Context, desktop.Window, desktop.ReadOptions) (desktop.Reading, error) {
	l.readings++
	return desktop.Reading{Text: strings.Repeat(string('a'+l.readings-1), 3*tools.MaxText)}, nil
}

func TestTheNextPageIsReadAgainOnlyIfTheWindowMayHaveChanged(t *testing.T) {
	desk, env := tooltest.NewDesktop(t)
	window := desk.Open(desktop.Window{Title: "Long", Bounds: image.Rect(0, 0, 400, 200)})
	env.Access = &longText{Accessibility: env.Access}
	ctx := tooltest.RunContext(t)
	read, _ := computer.Tools().Find("read")
	wantPage := func(when string, page int, letter string) {
		t.Helper()
		if told, err := tooltest.Call(ctx, env, read, fmt.Sprintf(`{"offset":%d}`, page*tools.MaxText)); err != nil || !strings.HasPrefix(told, letter) {
			t.Fatalf("%s: got %.10q and %v, want %s", when, told, err, letter)
		}
	}
	wantPage("at first", 0, "a")
	wantPage("the next page", 1, "a")
	wantPage("the same page again", 1, "b")
	window.Paint(image.Rect(10, 10, 30, 30), color.RGBA{R: 0xff})
	wantPage("after a change", 2, "c")
	wantPage("from the start", 0, "d")
	if err := env.Seat.Key(ctx, []desktop.Key{'x'}, 0, 1); err != nil {
		t.Fatal(err)
	}
	wantPage("after a key", 1, "e")
}
