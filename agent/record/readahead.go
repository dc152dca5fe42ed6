package record

import (
	"context"
	"image"
	"time"

	"reins/control"
	"reins/tools"
	"reins/tools/desktop"
)

// idleAfter is how long after their last input the person counts as pausing, so that other work holds up no look that matters.
const idleAfter = 300 * time.Millisecond

// keepRecognizing works out each click's target in the person's pauses. The result is dropped, as later
// events may change it, but env keeps the text that was read from pixels, which is most of the finish's work.
func (s *session) keepRecognizing(ctx context.Context, env *tools.Env) {
	for next := 0; ctx.Err() == nil; {
		index, found := s.clickDuringPause(next)
		if !found {
			_ = control.Sleep(ctx, idleAfter/3)
			continue
		}
		t := s.gathered()
		at := t.events[index].At
		if window := t.lookAt(index).ownerAt(at); !t.isOwn(window) {
			t.sceneBefore(index, window.ID, []image.Point{at}, nil).Record(ctx, env, at, "")
		}
		next = index + 1
	}
}

// clickDuringPause returns the person's first click from an index on, if they are pausing.
func (s *session) clickDuringPause(from int) (index int, found bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	events := s.timeline.events
	if s.closed || from > s.pressed || len(events) == 0 || time.Since(events[len(events)-1].when) < idleAfter {
		return 0, false
	}
	for index := from; index <= s.pressed; index++ {
		if e := events[index]; e.Kind == desktop.ButtonPressed && e.Button <= desktop.Right && !e.Own {
			return index, true
		}
	}
	return 0, false
}
