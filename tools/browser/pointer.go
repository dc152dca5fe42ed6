package browser

import (
	"cmp"
	"context"
	"errors"

	"github.com/chromedp/cdproto/input"

	"reins/tools/browser/devtools"
	"reins/tools/seat"
)

// mostRings is how often a click begins again because its element has moved away under the ring.
const mostRings = 4

// buttonBits are the buttons as a mouse event lists those that are down.
var buttonBits = map[input.MouseButton]int64{input.MouseButtonLeft: 1, input.MouseButtonRight: 2, input.MouseButtonMiddle: 4}

func motion(to point) input.DispatchMouseEventParams {
	return input.DispatchMouseEventParams{Type: input.DispatchMouseEventTypeMouseMoved, X: to.X, Y: to.Y}
}

func press(at point, button input.MouseButton, count int) input.DispatchMouseEventParams {
	return input.DispatchMouseEventParams{
		Type: input.DispatchMouseEventTypeMousePressed, X: at.X, Y: at.Y, Button: button, Buttons: buttonBits[button], ClickCount: int64(count), Force: 0.5,
	}
}

func (s *step) release(turn *seat.Turn, at point, button input.MouseButton, count int) error {
	event := input.DispatchMouseEventParams{Type: input.DispatchMouseEventTypeMouseReleased, X: at.X, Y: at.Y, Button: button, ClickCount: int64(count)}
	return letGo(turn, s.tab.top, input.DispatchMouseEvent, event)
}

// hover puts the pointer on an element. The real one goes there too, or the page would see it elsewhere at the next chance.
func (s *step) hover(ctx context.Context, el *element) error {
	return s.input.Do(ctx, func(turn *seat.Turn) error {
		at, err := s.locate(turn, el, false)
		if err != nil {
			return err
		}
		onScreen, err := s.onScreen(turn, el, at.inTab)
		if err != nil {
			return err
		}
		if err := turn.Point(onScreen); err != nil {
			return err
		}
		// The browser finds the frame under a point in what it last drew, and locate may just have scrolled.
		if _, err := s.tab.top.nextFrame(turn); err != nil {
			return err
		}
		return reacted(dispatch(turn, turn.Change, s.tab.top, input.DispatchMouseEvent, motion(at.inTab)))
	})
}

// pressOn shows the ring on an element, and calls send if the element is then still there, with nothing over it.
func (s *step) pressOn(turn *seat.Turn, el *element, send func(place) error) error {
	defer el.send("unguard")
	for ring := 1; ; ring++ {
		at, err := s.locate(turn, el, true)
		if err != nil {
			return err
		}
		onScreen, err := s.onScreen(turn, el, at.inTab)
		if err != nil {
			return err
		}
		// The page gets the ring's time to react to the pointer.
		if err := turn.Prepare(func() { devtools.Send(s.tab.top.session, input.DispatchMouseEvent, motion(at.inTab)) }); err != nil {
			return err
		}
		err = turn.Ring(onScreen, func() error {
			if err := s.guard(turn, el, at); err != nil {
				return err
			}
			return send(at)
		})
		if !errors.As(err, new(notYet)) {
			return err
		}
		if ring == mostRings {
			return problem("keeps moving or being covered, so it was not pressed")
		}
	}
}

// guard returns a notYet unless a press at a place would reach the element. From then on, page.js holds back one that does not.
func (s *step) guard(ctx context.Context, el *element, at place) error {
	now, err := s.outOfFrames(ctx, el.node, at.inFrame, true)
	if err != nil {
		return err
	}
	if now.minus(at.inTab).length() > 1 {
		return notYet{problem("has moved")}
	}
	return el.do(ctx, "guard", at.inFrame)
}

// landing is what page.js says of a press.
type landing struct {
	Landed bool
	Shift  point
}

// pressAt sends a press that pressOn has prepared, and returns where to release it. The caller must do that, also after an error.
func (s *step) pressAt(turn *seat.Turn, el *element, at place, button input.MouseButton) (point, error) {
	err := dispatch(turn, turn.Activate, s.tab.top, input.DispatchMouseEvent, press(at.inTab, button, 1))
	if err != nil {
		return at.inTab, reacted(err)
	}
	outcome, err := query[landing](turn, el, "pressed", at.inFrame)
	if err == nil && !outcome.Landed {
		return at.inTab, problem("was not pressed: the page changed at the last moment, or lets no press through to it")
	}
	return at.inTab.plus(outcome.Shift), reacted(err)
}

func (s *step) click(ctx context.Context, el *element, button input.MouseButton, count int) error {
	return s.input.Do(ctx, func(turn *seat.Turn) error {
		return s.pressOn(turn, el, func(at place) error {
			end, err := s.pressAt(turn, el, at, button)
			err = cmp.Or(err, s.release(turn, end, button, 1))
			for n := 2; n <= count && err == nil; n++ {
				err = reacted(dispatch(turn, turn.Activate, s.tab.top, input.DispatchMouseEvent, press(end, button, n)))
				err = cmp.Or(err, s.release(turn, end, button, n))
			}
			return err
		})
	})
}

// scroll moves the content of the element, or of what it is in.
func (s *step) scroll(ctx context.Context, el *element, by point) error {
	return s.input.Do(ctx, func(turn *seat.Turn) error {
		position, err := through[struct{ At, Most int }](turn, turn.Activate, el, "scroll", by)
		if err == nil {
			s.chrome.notices.add("Scrolled to %d of %d pixels.", position.At, position.Most)
		}
		return err
	})
}
