package locate

import (
	"context"
	"image"

	"reins/hitl"
	"reins/tools"
	"reins/tools/desktop"
)

// Target is a point in the form that a later run can find again.
type Target struct {
	Anchor Anchor
	// Offset counts from the anchor's top left corner, or from the screen's if there
	// is no anchor. Nil stands for the anchor's center.
	Offset *image.Point
}

// targetIn returns the target for a point of an anchor that has these bounds.
func targetIn(anchor Anchor, bounds image.Rectangle, at image.Point) Target {
	if at == Center(bounds) {
		return Target{Anchor: anchor}
	}
	return Target{Anchor: anchor, Offset: new(at.Sub(bounds.Min))}
}

// recorder is a locator that also works the other way round.
type recorder interface {
	// record returns a target of this kind for the snapshot's point.
	record(ctx context.Context, screen snapshot) (Target, reliability)
}

// reliability says how well a recorded target survives a change of layout.
type reliability int

const (
	unusable reliability = iota
	// positional depends on where things are: the nth of several elements, or a point in a window.
	positional
	// unique is the only one of its name or look.
	unique
)

// snapshot is a point, and the screen around it as it was before the action.
type snapshot struct {
	env *tools.Env
	at  image.Point
	// top is the window at the point. If that is a menu, owner is the window it belongs to; else the same.
	top, owner desktop.Window
	ownerName  string
	frame      desktop.Frame
}

// Record captures the screen, and begins to work out a target for a point that is meant
// for a window. The function that it returns waits for the target and its window's name.
func Record(ctx context.Context, env *tools.Env, at image.Point, intended desktop.Window) func() (Target, string) {
	name := WindowName(env, intended)
	screen := snapshot{env: env, at: at, ownerName: name}
	// Recording must not fail the action: after an error here, the target is the bare point.
	screen.top, _ = windowAt(env, at)
	screen.owner, _ = OwnerAt(env, at)
	// If the person has put another window in front, the screen does not show what the action will hit.
	covered := screen.top.ID != intended.ID && screen.owner.ID != intended.ID
	if covered || !env.Has(hitl.Screen) {
		return func() (Target, string) { return InWindow(at, intended, name), name }
	}
	if screen.owner.ID != intended.ID {
		screen.ownerName = WindowName(env, screen.owner)
	}
	area := env.Seat.Desktop().Bounds()
	if screen.ownerName != "" && screen.top.ID == screen.owner.ID {
		area = area.Intersect(screen.top.Bounds)
	}
	// With no pixels, there is just no image to choose.
	_ = env.Seat.Desktop().Capture(area, func(frame desktop.Frame) { screen.frame = frame.Crop(area) })
	best := make(chan Target, 1)
	go func() { best <- screen.bestTarget(ctx) }()
	return func() (Target, string) { return <-best, screen.ownerName }
}

// bestTarget returns the most reliable target. Of equals, it prefers an element to an image, and that to a window.
func (s snapshot) bestTarget(ctx context.Context) Target {
	var best Target
	bestReliability := unusable
	for _, kind := range []recorder{elementLocator{}, imageLocator{}, windowLocator{}} {
		target, reliability := kind.record(ctx, s)
		if reliability == unique {
			return target
		}
		if reliability > bestReliability {
			best, bestReliability = target, reliability
		}
	}
	return best
}
