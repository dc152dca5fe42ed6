package computer

import (
	"context"
	"errors"
	"fmt"
	"image"
	"strings"
	"time"

	"reins/control"
	"reins/hitl"
	"reins/tools"
	"reins/tools/desktop"
)

const (
	// anchorWait is how long an action waits for its anchor, unless it says otherwise.
	anchorWait = 10 * time.Second
	anchorPoll = 40 * time.Millisecond
)

// Anchor is the arguments that name something on the screen, wherever it may be.
type Anchor struct {
	Element *tools.ElementRef `json:"element,omitempty" jsonschema:"a number from the latest list of elements, or a role and a name"`
	Image   string            `json:"image,omitempty" jsonschema:"a PNG to find on the screen, as a data: URL"`
	Window  string            `json:"window,omitempty" jsonschema:"a window's title or application: the target, or where to look for it"`
}

// found is where an anchor is.
type found struct {
	bounds image.Rectangle
	window desktop.Window // zero for an image outside every window
}

// missing is a failure that waiting may cure. It says what was seen instead, if anything.
type missing struct{ hint string }

func (m missing) Error() string { return m.hint }

func (a Anchor) isSet() bool { return a != Anchor{} }

func (a Anchor) check() error {
	switch e := a.Element; {
	case e != nil && a.Image != "":
		return errors.New("give element or image, but not both")
	case e != nil && e.Number > 0 && a.Window != "":
		return errors.New("an element's number needs no window")
	case e != nil && e.Number == 0 && (strings.TrimSpace(e.Role+e.Name) == "" || e.Nth < 0):
		return errors.New("element needs a role or a name, and nth counts from 1")
	case a.Window != "" && strings.TrimSpace(a.Window) == "":
		return errors.New("window is empty")
	}
	return nil
}

// Images is for tools.Pictured.
func (a Anchor) Images() []string {
	if a.Image == "" {
		return nil
	}
	return []string{a.Image}
}

func (a Anchor) describe() string {
	window := "the window " + tools.Quote(a.Window)
	var part string
	switch {
	case a.Element != nil:
		part = a.Element.String()
	case strings.HasPrefix(a.Image, "data:"):
		part = "an image"
	case a.Image != "":
		part = "the image " + tools.Quote(a.Image)
	default:
		return window
	}
	if a.Window == "" {
		return part
	}
	return part + " in " + window
}

// finder returns the function that looks once. To one who only waits, any of several will do.
func (a Anchor) finder(env *tools.Env, onlyWaits bool) (func(context.Context) (found, error), error) {
	switch {
	case (a.Element != nil || a.Image != "") && !env.Has(hitl.Screen):
		return nil, errors.New("the task may not see the screen, and so cannot find an element or an image")
	case a.Element != nil && a.Element.Number > 0:
		return func(ctx context.Context) (found, error) { return findListed(ctx, env, a.Element.Number) }, nil
	case a.Element != nil:
		return func(ctx context.Context) (found, error) { return findElement(ctx, env, a, onlyWaits) }, nil
	case a.Image != "":
		patch, err := loadPatch(env, a.Image)
		return func(context.Context) (found, error) { return findImage(env, patch, a.Window, onlyWaits) }, err
	}
	return func(context.Context) (found, error) {
		window, err := findWindow(env, a.Window, false)
		return found{bounds: window.Bounds, window: window}, err
	}, nil
}

// await looks for the anchor until it is there, or limit has passed. Time spent paused does not count.
func (a Anchor) await(ctx context.Context, env *tools.Env, limit time.Duration, onlyWaits bool) (found, error) {
	find, err := a.finder(env, onlyWaits)
	if err != nil {
		return found{}, err
	}
	patience, clock := control.StartClock(ctx, "anchor", max(limit, 1))
	defer clock.Stop()
	for {
		if err := control.AwaitResume(ctx); err != nil {
			return found{}, err
		}
		late := patience.Err() != nil
		place, err := find(ctx)
		absent, mayCome := errors.AsType[missing](err)
		if !mayCome {
			return place, err
		}
		if late && ctx.Err() == nil {
			return place, fmt.Errorf("%s %w after %s: %s", a.describe(), tools.ErrGone, limit, absent.hint)
		}
		if err := control.Sleep(ctx, anchorPoll); err != nil {
			return place, fmt.Errorf("%w while waiting for %s", err, a.describe())
		}
	}
}

// searched returns the windows in view, or those of them that name stands for.
func searched(env *tools.Env, name string) (wanted, all []desktop.Window, err error) {
	if all, err = env.Seat.Desktop().List(); err != nil {
		return nil, nil, err
	}
	all = inView(all, env.Seat.Desktop().Bounds())
	if name == "" {
		return all, all, nil
	}
	wanted, err = matchWindows(all, name)
	return wanted, all, err
}
