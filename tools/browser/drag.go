package browser

import (
	"cmp"
	"context"

	"github.com/chromedp/cdproto/input"

	"reins/tools/browser/devtools"
	"reins/tools/seat"
)

const (
	dragSteps = 10
	// dragStart is far enough for any script to take a press for a drag.
	dragStart = 12
	// pastMiddle is how far a drag goes beyond the middle of its end. A sortable list makes room only once that has been crossed.
	pastMiddle = 3
)

// dragger moves the pointer with its button down. If the page begins a drag and drop of HTML's own, the browser hands that over,
// and it goes on as such.
type dragger struct {
	step *step
	turn *seat.Turn
	at   point
	// data is nil until the browser has handed a drag over.
	data *input.DragData
}

// drag takes the first element to the second, or by some pixels, or to that far from the second's middle.
func (s *step) drag(ctx context.Context, p prepared) error {
	var end *element
	if p.To != nil {
		if err := s.use(ctx, &p.elements[1], func(el *element) error { end = el; return nil }); err != nil {
			return err
		}
	}
	session := s.tab.top.session
	s.tab.dragged.put(nil)
	devtools.Send(session, input.SetInterceptDrags, input.SetInterceptDragsParams{Enabled: true})
	defer devtools.Send(session, input.SetInterceptDrags, input.SetInterceptDragsParams{})
	return s.use(ctx, &p.elements[0], func(el *element) error {
		return s.input.Do(ctx, func(turn *seat.Turn) error {
			return s.pressOn(turn, el, func(from place) error {
				d := &dragger{step: s, turn: turn, at: from.inTab}
				_, err := s.pressAt(turn, el, from, input.MouseButtonLeft)
				if err == nil {
					err = d.travel(end, point{float64(p.DX), float64(p.DY)})
				}
				if err == nil {
					return d.drop()
				}
				d.abandon(from.inTab)
				if reacted(err) == nil {
					return problem("was not dropped, as the page changed on the way")
				}
				return err
			})
		})
	})
}

func (d *dragger) travel(end *element, offset point) error {
	to := d.at.plus(offset)
	if end != nil {
		// The drag begins before the page is scrolled to its end.
		if err := cmp.Or(d.moveTo(d.at.plus(point{X: dragStart})), d.moveTo(d.at.minus(point{X: dragStart}))); err != nil {
			return err
		}
		middle, err := d.step.middle(d.turn, end)
		if err != nil {
			return err
		}
		if way := middle.minus(d.at); offset == (point{}) && way.length() > 0 {
			offset = way.times(pastMiddle / way.length())
		}
		to = middle.plus(offset)
	}
	for left := dragSteps; left > 0; left-- {
		if err := d.moveTo(d.at.plus(to.minus(d.at).times(1 / float64(left)))); err != nil {
			return err
		}
	}
	// Some scripts look at where the pointer is only now and then.
	if _, err := d.step.tab.top.nextFrame(d.turn); err != nil {
		return err
	}
	return d.moveTo(to)
}

func (d *dragger) moveTo(to point) error {
	d.at = to
	if d.data == nil {
		event := motion(to)
		event.Button, event.Buttons, event.Force = input.MouseButtonLeft, buttonBits[input.MouseButtonLeft], 0.5
		if err := dispatch(d.turn, d.turn.Prepare, d.step.tab.top, input.DispatchMouseEvent, event); err != nil {
			return err
		}
		if d.data = d.step.tab.dragged.get(); d.data == nil {
			return nil
		}
		if err := dispatch(d.turn, d.turn.Prepare, d.step.tab.top, input.DispatchDragEvent, d.event(input.DispatchDragEventTypeDragEnter)); err != nil {
			return err
		}
	}
	if err := dispatch(d.turn, d.turn.Prepare, d.step.tab.top, input.DispatchDragEvent, d.event(input.DispatchDragEventTypeDragOver)); err != nil {
		return err
	}
	_, err := d.step.tab.top.nextFrame(d.turn)
	return err
}

func (d *dragger) event(kind input.DispatchDragEventType) input.DispatchDragEventParams {
	return input.DispatchDragEventParams{Type: kind, X: d.at.X, Y: d.at.Y, Data: d.data}
}

func (d *dragger) drop() error {
	if d.data == nil {
		return d.step.release(d.turn, d.at, input.MouseButtonLeft, 1)
	}
	return reacted(dispatch(d.turn, d.turn.Activate, d.step.tab.top, input.DispatchDragEvent, d.event(input.DispatchDragEventTypeDrop)))
}

// abandon undoes a drag that was cut short: it goes back to where it began, and is let go there.
func (d *dragger) abandon(start point) {
	top := d.step.tab.top
	if d.data != nil {
		_ = letGo(d.turn, top, input.DispatchDragEvent, d.event(input.DispatchDragEventTypeDragCancel)) // what cut it short is the error
		return
	}
	back := motion(start)
	back.Button, back.Buttons = input.MouseButtonLeft, buttonBits[input.MouseButtonLeft]
	_ = letGo(d.turn, top, input.DispatchMouseEvent, back)
	_ = d.step.release(d.turn, start, input.MouseButtonLeft, 1)
}
