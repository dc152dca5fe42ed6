package locate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"slices"
	"strings"
	"time"

	"reins/tools"
	"reins/tools/desktop"
	"reins/tools/ocr"
)

// A tree may leave out some text that shows. If a label is slow to come, the front window's pixels are read now and then.
const (
	firstDoubt = time.Second
	laterDoubt = 3 * time.Second
)

// labelLocator finds a text that shows: in the accessibility tree, and in the pixels where there is none.
type labelLocator struct{}

func (labelLocator) describe(anchor Anchor) string { return "the text " + tools.Quote(anchor.Label) }

func (labelLocator) search(env *tools.Env, anchor Anchor, purpose Purpose) (SearchFunc, error) {
	l := &labelSearch{
		env: env, anchor: anchor, purpose: purpose, told: toldWords(anchor.Label), seen: seenWords(anchor.Label),
		doubtAt: time.Now().Add(firstDoubt),
	}
	return l.find, nil
}

type labelSearch struct {
	env     *tools.Env
	anchor  Anchor
	purpose Purpose
	// told finds the label in what applications tell, and seen in what is recognized.
	told, seen Words
	// doubtAt is when the pixels are next asked for what the tree may have left out.
	doubtAt time.Time
}

// sighting is one spot where the label shows.
type sighting struct {
	desktop.Spot
	window desktop.Window
	// recognized says that it was found in the pixels.
	recognized bool
}

func (l *labelSearch) find(ctx context.Context) (Match, error) {
	survey, err := SurveyOf(l.env, l.anchor.Window)
	if err != nil {
		return Match{}, err
	}
	survey.Pick = func(_ desktop.Element, text string) []desktop.Span { return l.told.In(text) }
	trees := survey.Trees(ctx, l.env)
	found, blind := l.addPixels(ctx, trees, l.inTrees(trees))
	noTree := !slices.ContainsFunc(trees, func(t WindowTree) bool { return !errors.Is(t.Err, desktop.ErrNoTree) })
	switch {
	case len(found) > 0:
		return l.choose(found, trees)
	case ctx.Err() != nil:
		return Match{}, context.Cause(ctx)
	case errors.Is(blind, ocr.ErrNotInstalled) && noTree && l.anchor.Window != "":
		return Match{}, blind // waiting cannot help
	case blind == nil && hasOpenMenu(trees):
		return Match{}, NotFound{Hint: "a menu is open, and if it is a long one, scroll brings more of it into view"}
	case blind != nil:
		return Match{}, NotFound{Hint: blind.Error(), Unsure: true}
	}
	return Match{}, NotFound{Hint: "the read tool gives the text that there is"}
}

// addPixels adds what the pixels show to what the trees have told. blind says why some text could not be seen, if so.
func (l *labelSearch) addPixels(ctx context.Context, trees []WindowTree, told []sighting) (found []sighting, blind error) {
	// Pixels are slow to read, and cannot change the outcome once a menu has the label, or any spot will do.
	if slices.ContainsFunc(told, func(s sighting) bool { return l.purpose == ToWait || s.Whole && s.Element.InMenu }) {
		return told, nil
	}
	found = told
	for _, tree := range trees {
		if tree.Err != nil && !errors.Is(tree.Err, desktop.ErrNoTree) {
			blind = cmp.Or(blind, tree.Failure())
		}
		if l.purpose == ToAct && len(found) > 0 && blocked(trees, tree.Window) {
			continue
		}
		seen, err := l.inPixels(ctx, tree)
		if err != nil {
			blind = cmp.Or(blind, unreadable(tree.Window, err))
		}
		if l.anchor.Window != "" && slices.ContainsFunc(tree.Canvases(), tree.Covered) {
			blind = cmp.Or(blind, unreadable(tree.Window, ErrCovered))
		}
		found = append(found, seen...)
	}
	if len(found) == 0 && len(trees) > 0 && trees[0].Err == nil && time.Now().After(l.doubtAt) {
		// Without tesseract, the tree's word stands.
		found, _ = l.inPixels(ctx, WindowTree{Window: trees[0].Window, InFront: trees[0].InFront, Err: desktop.ErrNoTree})
		l.doubtAt = time.Now().Add(laterDoubt)
	}
	return found, blind
}

// ErrCovered says that a window's text is only in its pixels, and that those do not all show.
var ErrCovered = errors.New("only its pixels tell its text, and another window covers some of them, so focus it first")

func (l *labelSearch) inTrees(trees []WindowTree) (found []sighting) {
	for _, tree := range trees {
		for _, spot := range tree.Spots {
			found = append(found, sighting{Spot: spot, window: tree.Window})
		}
		if l.purpose == ToWait {
			// The words may be spread over several elements.
			inView := l.anchor.Window != "" || !tree.Covered(tree.Window.Bounds)
			if len(tree.Spots) == 0 && inView && len(l.told.In(tree.Text)) > 0 {
				found = append(found, sighting{Spot: desktop.Spot{Bounds: tree.Window.Bounds}, window: tree.Window})
			}
			continue
		}
		// A field may show its name inside itself while it is empty.
		for _, e := range tree.Elements {
			if (e.Role == desktop.RoleField || e.Role == desktop.RolePassword || e.Role == "combo box") && plainName(e.Name) == plainName(l.anchor.Label) {
				found = append(found, sighting{Spot: desktop.Spot{Element: e, Bounds: e.Bounds}, window: tree.Window})
			}
		}
	}
	return found
}

func (l *labelSearch) inPixels(ctx context.Context, tree WindowTree) (found []sighting, err error) {
	phrases, err := tree.Phrases(ctx, l.env)
	var all []string
	for _, phrase := range phrases {
		text := phrase.String()
		all = append(all, text)
		for _, span := range l.seen.In(text) {
			spot := desktop.NewSpot(desktop.Element{Bounds: phrase.BoundsOf(span)}, text, span)
			found = append(found, sighting{Spot: spot, window: tree.Window, recognized: true})
		}
	}
	if len(found) == 0 && l.purpose == ToWait && len(l.seen.In(strings.Join(all, " "))) > 0 {
		found = append(found, sighting{Spot: desktop.Spot{Bounds: tree.Window.Bounds}, window: tree.Window})
	}
	return found, err
}

// rank orders the spots by how likely each is to be meant, best first.
func (s sighting) rank() int {
	isText := slices.Contains([]string{desktop.RoleLabel, desktop.RoleField, desktop.RoleTerminal, "heading", "paragraph", "section", "caption"}, s.Element.Role)
	switch {
	case s.Whole && s.Element.InToolBar && !isText:
		return 2 // it most likely shows an icon
	case s.Whole && isText:
		return 1
	case s.Whole:
		return 0
	case s.Text == "":
		return 3 // a field of that name
	}
	return 4
}

// choose returns the one spot that is meant. A control that shows just the label comes before text that does, and that before a longer text.
func (l *labelSearch) choose(found []sighting, trees []WindowTree) (Match, error) {
	if l.purpose == ToAct {
		found = prefer(found, func(s sighting) bool { return s.rank() < 4 })
		found = reachable(found, trees, func(s sighting) tools.Listed { return tools.Listed{Element: s.Element, Window: s.window} })
		best := slices.MinFunc(found, func(a, b sighting) int { return a.rank() - b.rank() }).rank()
		found = prefer(found, func(s sighting) bool { return s.rank() == best })
		found = distinct(prefer(found, func(s sighting) bool { return s.Text == l.anchor.Label || s.recognized }))
	}
	hit := found[0]
	switch {
	case l.purpose == ToAct && len(found) > 1:
		return Match{}, NotFound{Hint: l.several(found)}
	case l.purpose == ToAct && !hit.Whole && IsRecorded(l.anchor.Window):
		return Match{}, NotFound{Hint: "it shows only as a part of another text"}
	case l.purpose == ToAct && hit.Element.Disabled:
		return Match{}, NotFound{Hint: "it is disabled", Unusable: true}
	case l.purpose == ToAct && behindMenu(hit, trees):
		return Match{}, NotFound{Hint: "it is outside the menu that is open, which a click there would only close"}
	case l.purpose == ToAct && blocked(trees, hit.window):
		return Match{}, NotFound{Hint: "it shows only in a window that a dialog blocks"}
	case hit.recognized:
		// It may be in a menu, which is a window of its own.
		owner, err := OwnerAt(l.env, Center(hit.Bounds))
		return Match{Bounds: hit.Bounds, Window: owner, Partial: !hit.Whole}, err
	}
	return Match{Bounds: hit.Bounds, Window: hit.window, Element: hit.Element, Partial: !hit.Whole}, nil
}

func behindMenu(hit sighting, trees []WindowTree) bool {
	// A menu bar still works.
	return hasOpenMenu(trees) && !hit.Element.InMenu && !strings.HasPrefix(hit.Element.Role, "menu")
}

func hasOpenMenu(trees []WindowTree) bool {
	return slices.ContainsFunc(trees, func(tree WindowTree) bool {
		return slices.ContainsFunc(tree.Elements, func(e desktop.Element) bool { return e.InMenu && strings.HasSuffix(e.Role, "menu item") })
	})
}

// distinct leaves one of the spots that lie on each other, such as a list's item and the link in it.
func distinct(found []sighting) (kept []sighting) {
	area := func(r image.Rectangle) int { return r.Dx() * r.Dy() }
	for _, s := range found {
		same := slices.IndexFunc(kept, func(k sighting) bool {
			return k.window.ID == s.window.ID && (Center(s.Bounds).In(k.Bounds) || Center(k.Bounds).In(s.Bounds))
		})
		if same < 0 {
			kept = append(kept, s)
		} else if area(s.Bounds) < area(kept[same].Bounds) {
			kept[same] = s
		}
	}
	return kept
}

func (l *labelSearch) several(found []sighting) string {
	const maxNamed = 8
	var places []string
	for _, s := range found[:min(len(found), maxNamed)] {
		at := l.env.View.FromScreen(Center(s.Bounds))
		places = append(places, fmt.Sprintf("%s at %d,%d in %s", cmp.Or(s.Element.Role, "text"), at.X, at.Y, tools.Quote(tools.Shorten(s.window.Title, 40))))
	}
	return fmt.Sprintf("it shows in %d places (%s), so give a window, an element or a point", len(found), strings.Join(places, "; "))
}
