package browser

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"math"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"reins/control"
	"reins/tools"
)

//go:embed page.js
var pageScript string

// pointerWait is how long the page gets to see the pointer arrive.
const pointerWait = 2 * time.Second

// callPage calls a function of page.js in the tab's main frame.
func callPage[T any](tab context.Context, format string, args ...any) (value T, err error) {
	frames, err := chromedp.Call(tab, page.GetFrameTree, cdp.Empty{})
	if err != nil {
		return value, err
	}
	world, err := chromedp.Call(tab, page.CreateIsolatedWorld, page.CreateIsolatedWorldParams{FrameID: frames.FrameTree.Frame.ID, WorldName: "reins"})
	if err != nil {
		return value, err
	}
	expression := pageScript + "\n(() => { try { return JSON.stringify({value: reins." + fmt.Sprintf(format, args...) + "}) } catch (e) { return JSON.stringify({error: String(e)}) } })()"
	text, err := chromedp.Run(tab, chromedp.Evaluate[string](expression, func(p *runtime.EvaluateParams) { p.ContextID = world.ExecutionContextID }))
	if err != nil {
		return value, err
	}
	answer := struct {
		Value *T
		Error string
	}{Value: &value}
	if err := json.Unmarshal([]byte(text), &answer); err != nil || answer.Error == "" {
		return value, err
	}
	return value, errors.New(answer.Error)
}

// awaitLoad waits for a page that may be on its way. A slow picture does not hold it up for long.
func awaitLoad(tab context.Context) error {
	const limit = 2 * time.Second
	var err error
	ended := poll(tab, limit, func(late bool) bool {
		// An error means that one document is taking another's place.
		var state string
		state, err = callPage[string](tab, "ready()")
		return state == "complete" || late && (state == "interactive" || err != nil)
	})
	return cmp.Or(ended, err)
}

// pagePoint is a place in the page's view, in CSS pixels.
type pagePoint struct{ X, Y float64 }

type elementPosition struct {
	pagePoint
	Left, Top, Scale float64
	Select           bool
}

// aimAt returns an element's place on the screen. It moves the real pointer there
// and has the page confirm it, so that a covered window or a wrong guess at the
// window's borders cannot send a click elsewhere.
func aimAt(ctx, tab context.Context, env *tools.Env, number int) (at image.Point, element elementPosition, err error) {
	if _, err := chromedp.Call(tab, page.BringToFront, cdp.Empty{}); err != nil {
		return at, element, err
	}
	var correction pagePoint
	for attempt := range 4 {
		element, err = callPage[elementPosition](tab, "locate(%d)", number)
		if err != nil {
			return at, element, err
		}
		pixel := func(css float64) int { return int(math.Floor(css * element.Scale)) }
		at = image.Pt(pixel(element.Left+element.X+correction.X), pixel(element.Top+element.Y+correction.Y))
		if !at.In(env.Seat.Desktop().Bounds().Inset(1)) {
			return at, element, fmt.Errorf("element %d is off the screen", number)
		}
		seen, err := pointAt(ctx, tab, env, at, pointerWait/4<<min(attempt, 1))
		if err != nil {
			return at, element, err
		}
		if seen == nil {
			continue
		}
		if math.Hypot(seen.X-element.X, seen.Y-element.Y) < 2.5 {
			return at, element, nil
		}
		correction = pagePoint{correction.X + element.X - seen.X, correction.Y + element.Y - seen.Y}
	}
	return at, element, fmt.Errorf("the pointer does not reach element %d: another window covers the browser, or the page keeps moving", number)
}

// pointAt returns where the page saw the pointer, or nil if it did not.
func pointAt(ctx, tab context.Context, env *tools.Env, at image.Point, limit time.Duration) (seen *pagePoint, err error) {
	// Twice, as a pointer that is there already would make no motion.
	for _, to := range []image.Point{at.Sub(image.Pt(1, 0)), at} {
		if err := env.Seat.Move(ctx, to); err != nil {
			return nil, err
		}
	}
	// Wait, as the page may still be reporting the first move.
	if err := control.Wait(tab, pagePoll); err != nil {
		return nil, err
	}
	ended := poll(tab, limit, func(late bool) bool {
		seen, err = callPage[*pagePoint](tab, "pointer()")
		return seen != nil || err != nil || late
	})
	return seen, cmp.Or(ended, err)
}
