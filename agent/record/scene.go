package record

import (
	"cmp"
	"image"
	"slices"
	"sort"
	"time"

	"reins/tools/desktop"
	"reins/tools/locate"
)

const (
	// staleLook is the age at which a look may have missed what the person then clicked on.
	staleLook = 500 * time.Millisecond
	// largestControl is the area above which an element is a container or a document, whose contents may change.
	largestControl = 200_000
	// laterSurveys is how many surveys after an event are searched for what was there before it.
	laterSurveys = 3
)

// around is the part of the screen that shows what is at a point.
func around(point image.Point) image.Rectangle { return image.Rect(-60, -10, 60, 10).Add(point) }

// surveysAround returns the last few of a window that were complete before an event, and the first few that were not. The nearest come first.
func (t *timeline) surveysAround(window desktop.WindowID, index int) (before, after []survey) {
	split := sort.Search(len(t.surveys), func(i int) bool { return t.surveys[i].end.to > index })
	for i := split - 1; i >= 0 && len(before) < laterSurveys; i-- {
		if t.surveys[i].window.ID == window {
			before = append(before, t.surveys[i])
		}
	}
	for i := split; i < len(t.surveys) && len(after) < laterSurveys; i++ {
		if t.surveys[i].window.ID == window {
			after = append(after, t.surveys[i])
		}
	}
	return before, after
}

// sceneOf returns a look with no trees, for an action at points. Unpacking pixels is slow, so it has only those of the windows at the points.
func (t *timeline) sceneOf(l *look, points []image.Point) *locate.Scene {
	scene := &locate.Scene{Windows: l.windows, Popups: l.Popups, Focus: l.focus, Trees: map[desktop.WindowID]desktop.Tree{}}
	if len(points) == 0 {
		return scene
	}
	shown := l.picture
	// The control will not be under the pointer when a script looks for it.
	if l.unhovered != nil && lookAlike(l.unhovered, l.picture, around(points[0]).Inset(-20)) {
		shown = l.unhovered
	}
	var area image.Rectangle
	for _, point := range points {
		area = area.Union(cmp.Or(desktop.WindowAt(slices.Concat(l.Popups, l.windows), point).Bounds, shown.area))
	}
	scene.Frame = shown.frame(area.Intersect(t.clearOfMark(points[0])))
	return scene
}

// sceneAfter returns the screen as the person left it for their next action. It has only elements that were listed in between.
func (t *timeline) sceneAfter(a action) *locate.Scene {
	l := t.lookBefore(a.next)
	scene := t.sceneOf(l, nil)
	for _, window := range l.windows {
		before, _ := t.surveysAround(window.ID, a.next)
		if len(before) > 0 && before[0].window.Bounds == window.Bounds && before[0].start.from > a.last && before[0].start.rested {
			scene.Trees[window.ID] = t.borneOut(before[0], l)
		}
	}
	return scene
}

// sceneBefore returns the screen as it was before an event. wanted picks the element, if any, that the step is about.
func (t *timeline) sceneBefore(index int, window desktop.WindowID, points []image.Point, wanted func(desktop.Element) bool) *locate.Scene {
	l := t.lookAt(index)
	scene := t.sceneOf(l, points)
	// What the look shows at the point is not what was clicked, so only its place in the window is known.
	if t.isTooNew(index, l) {
		scene.Frame = desktop.Frame{}
		return scene
	}
	if len(points) > 1 {
		destination := l.ownerAt(points[1]).ID
		if tree, found := t.treeBefore(index, destination, nil); found {
			scene.Trees[destination] = tree
		}
	}
	if tree, found := t.treeBefore(index, window, wanted); found {
		scene.Trees[window] = tree
	}
	return scene
}

// clearOfMark returns a large part of the screen that has nothing of the mark, and has a point if that can be.
func (t *timeline) clearOfMark(point image.Point) image.Rectangle {
	area, label := t.mark.Inside, t.mark.Label
	switch {
	case point.Y < label.Max.Y+label.Dy() && point.X < label.Min.X:
		area.Max.X = label.Min.X
	case point.Y < label.Max.Y+label.Dy() && point.X >= label.Max.X:
		area.Min.X = label.Max.X
	default:
		area.Min.Y = label.Max.Y
	}
	return area
}

// treeBefore returns the elements that a window had before an event. Listing them takes long, so a fast person
// acts before a list is complete. An older or a later list then serves, as far as the pixels bear it out.
func (t *timeline) treeBefore(index int, id desktop.WindowID, wanted func(desktop.Element) bool) (best desktop.Tree, found bool) {
	l := t.lookAt(index)
	window, _ := l.window(id)
	before, after := t.surveysAround(id, index)
	if wanted == nil {
		before, after = before[:min(1, len(before))], nil
	}
	for _, s := range slices.Concat(before, after) {
		if s.window.Bounds != window.Bounds {
			continue
		}
		tree := t.borneOut(s, l)
		if wanted == nil || slices.ContainsFunc(tree.Elements, wanted) {
			return tree, true
		}
		if !found && s.end.to <= index {
			best, found = tree, true
		}
	}
	return best, found
}

// borneOut returns a survey's tree without the elements that a look shows otherwise.
func (t *timeline) borneOut(s survey, l *look) desktop.Tree {
	area := s.window.Bounds
	for _, popup := range l.Popups {
		area = area.Union(popup.Bounds)
	}
	known := map[*picture]edges{}
	edgesIn := func(p *picture) edges {
		if known[p].Gray == nil {
			known[p] = edgesOf(p.frame(area))
		}
		return known[p]
	}
	differs := func(e desktop.Element, p *picture) bool {
		// A control's outline changes with the focus and the pointer.
		inside := e.Bounds.Inset(3)
		if !p.mayDiffer(l.picture, inside) || inside.Dx()*inside.Dy() > largestControl {
			return false
		}
		// A field stays the same field while its text changes.
		if e.Editable && e.Role != desktop.RoleCell || e.Role == desktop.RolePassword {
			return !sameBeside(edgesIn(p), edgesIn(l.picture), e.Bounds)
		}
		return !edgesIn(p).sameAs(edgesIn(l.picture), inside)
	}
	tree := s.tree
	tree.Elements = slices.DeleteFunc(slices.Clone(tree.Elements), func(e desktop.Element) bool {
		_, covered := l.popupAt(locate.Center(e.Bounds))
		return e.InMenu && len(s.end.Popups) > 0 && !covered || differs(e, s.start.picture) && differs(e, s.end.picture) || s.end.to <= l.to && differs(e, s.end.picture)
	})
	// An element that was left out may be one of several that only their order tells apart.
	tree.Partial = tree.Partial || len(tree.Elements) < len(s.tree.Elements)
	if s.start.from != l.to || s.end.to != l.to || !s.start.rested {
		for i := range tree.Elements {
			tree.Elements[i].Focused = false
		}
	}
	return tree
}

// sameBeside compares what stands to the left of a field and above it, which is where its label is.
func sameBeside(a, b edges, field image.Rectangle) bool {
	const reach, gap = 120, 4
	left := image.Rect(field.Min.X-reach, field.Min.Y, field.Min.X-gap, field.Max.Y)
	above := image.Rect(field.Min.X, field.Min.Y-2*gap-gap, field.Min.X+reach, field.Min.Y-gap)
	return a.sameAs(b, left) && (a.remainIn(b, above) || b.remainIn(a, above))
}

// missedTarget reports whether a gesture came too soon for a look to have shown what it was aimed at.
func (t *timeline) missedTarget(g gesture, earlier []gesture) bool {
	l := t.lookBefore(g.first)
	if t.isTooNew(g.first, l) {
		return true
	}
	n := len(earlier)
	tooSoon := n > 0 && l.from <= earlier[n-1].last && earlier[n-1].kind != typing && earlier[n-1].kind != hovering
	if !tooSoon && t.events[g.first].when.Sub(l.when) < staleLook {
		return false
	}
	next := t.looks[min(slices.Index(t.looks, l)+1, len(t.looks)-1)]
	return !lookAlike(l.picture, next.picture, around(g.points[0]))
}
