package screentext

import (
	"context"
	"sync/atomic"

	"reins/tools"
	"reins/tools/desktop"
	"reins/tools/locate"
	"reins/tools/seat"
)

// unfinished holds a run's last reading while pages of it are left. Without it, each page would read all those before it again.
var unfinished tools.PerRun[atomic.Pointer[bookmark]]

// bookmark is a reading, and the place where its next page begins.
type bookmark struct {
	window  desktop.Window
	ref     string
	glimpse *seat.Glimpse
	reading desktop.Reading
	next    int
}

// readPage reads a text at least to the end of the page at an offset. The page that
// follows the last one comes from the same reading, unless the window may have changed.
func readPage(ctx context.Context, env *tools.Env, match locate.Match, offset int) (_ desktop.Reading, err error) {
	end, kept := offset+tools.MaxText, unfinished.Of(env.Resources)
	mark := kept.Swap(nil)
	if mark == nil || mark.next != offset || mark.window != match.Window || mark.ref != match.Element.Ref || !mark.glimpse.Holds() {
		mark = &bookmark{window: match.Window, ref: match.Element.Ref, glimpse: env.Seat.Glimpse(match.Window.Bounds), reading: desktop.Reading{More: true}}
	}
	if mark.reading.More && len(mark.reading.Text) <= end {
		mark.reading, err = desktop.Read(ctx, env.Access, match.Window, desktop.ReadOptions{
			Ref: mark.ref, Enough: end, Earlier: mark.reading.Rows,
			Scroll: func(move func() error) error { return env.Seat.ScrollToRead(ctx, move) },
		})
		mark.glimpse.Excuse() // a terminal has been scrolled, and put back
	}
	if err == nil && len(mark.reading.Text) > end {
		mark.next = tools.RuneStart(mark.reading.Text, end)
		kept.Store(mark)
	}
	return mark.reading, err
}
