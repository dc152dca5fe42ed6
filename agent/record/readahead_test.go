package record

import (
	"image"
	"testing"
	"time"

	"reins/tools/desktop"
)

func TestAClickIsWorkedOnEarlyOnlyInAPause(t *testing.T) {
	s := newStory(t)
	s.add(event{Tapped: desktop.Tapped{Kind: desktop.ButtonPressed, Button: desktop.WheelDown}})
	s.add(event{Tapped: desktop.Tapped{Kind: desktop.ButtonPressed, Button: desktop.Left, Own: true}})
	click, _ := s.add(event{Tapped: desktop.Tapped{Kind: desktop.ButtonPressed, Button: desktop.Left, At: image.Pt(50, 100)}})
	s.timeline.events[click].when = time.Now().Add(time.Hour)
	if _, found := s.clickDuringPause(0); found {
		t.Error("it is taken up while the person is at work")
	}
	s.timeline.events[click].when = time.Now().Add(-idleAfter)
	if index, found := s.clickDuringPause(0); !found || index != click {
		t.Errorf("in a pause, got event %d (%t), want %d", index, found, click)
	}
	if _, found := s.clickDuringPause(click + 1); found {
		t.Error("it is taken up twice")
	}
}
