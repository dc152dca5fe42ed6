package browser

import (
	"cmp"
	"context"
	"errors"
	"image"
	"math"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"

	"reins/tools/browser/devtools"
	"reins/tools/browser/outline"
	"reins/tools/desktop"
	"reins/tools/seat"
)

// readyWait is how long an element that is covered, disabled or on the move gets to become usable.
const readyWait = 3 * time.Second

// point is in CSS pixels.
type point struct {
	X float64 `json:"x"`
	Y float64 `json:"y"`
}

func (p point) plus(q point) point  { return point{p.X + q.X, p.Y + q.Y} }
func (p point) minus(q point) point { return point{p.X - q.X, p.Y - q.Y} }
func (p point) times(f float64) point {
	return point{p.X * f, p.Y * f}
}
func (p point) length() float64 { return math.Hypot(p.X, p.Y) }

// place is one point of an element, in the view of its own frame and in that of the tab.
type place struct{ inFrame, inTab point }

// placeWanted is an argument of page.js.
type placeWanted struct {
	Scroll  bool `json:"scroll"`
	Enabled bool `json:"enabled"`
}

// locate waits until the pointer can reach an element, and scrolls if need be. enabled says that it must also take a click.
func (s *step) locate(turn *seat.Turn, el *element, enabled bool) (at place, err error) {
	wanted := placeWanted{Enabled: enabled}
	err = poll(turn, readyWait, pagePoll, func() (err error) {
		if at.inFrame, err = through[point](turn, turn.Prepare, el, "locate", wanted); err != nil {
			return err
		}
		at.inTab, err = s.outOfFrames(turn, el.node, at.inFrame, true)
		wanted.Scroll = err != nil // it is in its frame's view, but the frame may not be in the tab's
		return err
	})
	return at, err
}

// middle returns an element's middle in the tab's view, whatever covers it.
func (s *step) middle(turn *seat.Turn, el *element) (point, error) {
	at, err := through[point](turn, turn.Prepare, el, "middle", placeWanted{Scroll: el.node != el.node.Document.Root})
	if err != nil {
		return at, err
	}
	return s.outOfFrames(turn, el.node, at, false)
}

// outOfFrames turns a point of a node's frame into one of the tab. With uncovered, it fails if something lies over one of the frames there.
func (s *step) outOfFrames(ctx context.Context, n *outline.Node, at point, uncovered bool) (point, error) {
	for owner := n.Document.Owner; owner != nil; owner = owner.Document.Owner {
		frame, err := s.tab.element(ctx, owner)
		if err != nil {
			return at, err
		}
		if at, err = query[point](ctx, frame, "outOfFrame", at, uncovered); err != nil {
			return at, err
		}
	}
	return at, nil
}

// windowSizes is what page.js says of the browser's window.
type windowSizes struct {
	point
	OuterWidth, OuterHeight, InnerWidth, InnerHeight float64
	// Scale is how many of the screen's pixels make a CSS pixel.
	Scale float64
}

// onScreen returns where a point of the tab is on the screen, and makes sure that the person can see it.
func (s *step) onScreen(turn *seat.Turn, el *element, at point) (image.Point, error) {
	document := el.node.Document
	for document.Owner != nil {
		document = document.Owner.Document
	}
	root, err := s.tab.element(turn, document.Root)
	if err != nil {
		return image.Point{}, err
	}
	metrics := devtools.Send(s.tab.top.session, page.GetLayoutMetrics, cdp.Empty{})
	w, err := query[windowSizes](turn, root, "window")
	if err != nil {
		return image.Point{}, err
	}
	layout, err := await(turn, s.tab.top, metrics)
	if err != nil {
		return image.Point{}, goneIfRefused(err)
	}
	zoom := layout.CSSVisualViewport.Zoom
	border := (w.OuterWidth - w.InnerWidth*zoom) / 2
	view := w.plus(point{border, w.OuterHeight - w.InnerHeight*zoom - border})
	return s.show(turn, view.times(w.Scale/zoom).plus(at.times(w.Scale)))
}

// dialogOnScreen returns about where the browser puts a script's dialog. The page cannot be asked while one is open.
func (s *step) dialogOnScreen(turn *seat.Turn) (image.Point, error) {
	const belowTop = 190
	found, err := devtools.Call(turn, s.chrome.session, cdpbrowser.GetWindowForTarget, cdpbrowser.GetWindowForTargetParams{TargetID: s.tab.id})
	if err != nil {
		return image.Point{}, err
	}
	window := found.Bounds
	left, top := *cmp.Or(window.Left, new(int64)), *cmp.Or(window.Top, new(int64))
	return s.show(turn, point{float64(left + window.Width/2), float64(top + min(belowTop, window.Height/2))})
}

// show brings the tab to the front at a point of the screen. It returns the nearest point that the screen has.
func (s *step) show(turn *seat.Turn, exact point) (image.Point, error) {
	desk := s.env.Seat.Desktop()
	screen := desk.Bounds()
	at := image.Pt(min(max(int(exact.X), screen.Min.X), screen.Max.X-1), min(max(int(exact.Y), screen.Min.Y), screen.Max.Y-1))
	if err := dispatch(turn, turn.Prepare, s.tab.top, page.BringToFront, cdp.Empty{}); err != nil && !isQuestion(err) {
		return at, err
	}
	windows, err := desk.List()
	if err != nil {
		return at, err
	}
	// Where windows do not tell their process, the browser's own request to be raised must do.
	for _, window := range windows {
		if window.PID != s.chrome.process.PID || !at.In(window.Bounds) {
			continue
		}
		if desktop.WindowAt(windows, at).ID == window.ID {
			break
		}
		if err = turn.Uncover(window, at); errors.Is(err, seat.ErrChanged) {
			err = errors.New("another window covers the browser, and stays in front")
		}
		break
	}
	return at, err
}

// ringAt shows the ring on an element, and then calls activate. It is for input that needs no pointer.
func (s *step) ringAt(turn *seat.Turn, el *element, activate func() error) error {
	inTab, err := s.middle(turn, el)
	if err != nil {
		return err
	}
	at, err := s.onScreen(turn, el, inTab)
	if err != nil {
		return err
	}
	return turn.Ring(at, activate)
}
