package atspi

import (
	"context"
	"image"
	"strings"
	"unicode/utf8"

	"reins/tools/desktop"
)

var _ desktop.TextReader = (*Reader)(nil)

// FindText implements desktop.TextReader.
func (r *Reader) FindText(ctx context.Context, window desktop.Window, menus bool, pick desktop.Picker) (desktop.Tree, error) {
	w, end, err := r.begin(ctx)
	if err != nil {
		return desktop.Tree{}, err
	}
	defer end()
	v, err := r.look(w, window, menus)
	if err != nil {
		return desktop.Tree{}, err
	}
	tree := w.tree(v)
	tree.Spots = concurrentMap(v.listed, func(p *part) []desktop.Spot { return w.spots(p, pick) })
	var shown []string
	for _, p := range v.listed {
		// A long text may be mostly out of view, which only its spots take into account.
		if !isDocument(p.Role) && len(p.text) <= desktop.MaxValueLength {
			shown = append(shown, p.shown().text)
		}
	}
	tree.Text = strings.Join(shown, "\n")
	return tree, w.err()
}

// shown returns a part's text, with that of its children in their places.
func (p *part) shown() passage {
	shown := passage{role: p.Role, text: unpadded(p.text), inline: true, leaf: len(p.children) == 0}
	switch {
	case p.text == "":
		shown.text = p.Shown()
	case strings.Contains(p.text, embedded):
		var children []passage
		for _, child := range p.children {
			children = append(children, child.shown())
		}
		shown.text = weave(shown.text, children)
	}
	return shown
}

func (w *walk) spots(p *part, pick desktop.Picker) []desktop.Spot {
	text, start := p.text, int32(0)
	switch {
	case text == "":
		text = p.Shown()
	case utf8.RuneCountInString(text) >= maxShownText:
		// What is in view may lie beyond the part that was fetched.
		corner := w.bounds(p.node).Min
		w.call(p.node, textInterface+".GetOffsetAtPoint", &start, int32(corner.X+2), int32(corner.Y+2), screenCoordinates)
		start = max(0, start)
		text = w.textBetween(p.node, start, min(start+maxShownText, w.number(p.node, textInterface, "CharacterCount")))
	}
	spans := pick(p.Element, text)
	// Counted in one pass, as a long text may have many spans.
	offsets, counted := map[desktop.Span]int32{}, 0
	for _, span := range spans {
		start += int32(utf8.RuneCountInString(text[counted:span.Start]))
		offsets[span], counted = start, span.Start
	}
	return concurrentMap(spans, func(span desktop.Span) []desktop.Spot {
		spot := desktop.NewSpot(p.Element, text, span)
		if p.text == "" || p.Role == desktop.RoleCell {
			return []desktop.Spot{spot}
		}
		if bounds := w.textBounds(p.node, offsets[span], int32(utf8.RuneCountInString(spot.Text))); !bounds.Empty() {
			spot.Bounds = p.mapping.apply(bounds).Intersect(p.Bounds)
		}
		if spot.Bounds.Empty() {
			return nil
		}
		return []desktop.Spot{spot}
	})
}

// textBounds returns where some characters are, or nothing if the toolkit does not tell.
func (w *walk) textBounds(n node, start, length int32) image.Rectangle {
	character := func(offset int32) image.Rectangle {
		var x, y, width, height int32
		w.callFor(n, textInterface+".GetCharacterExtents", []any{&x, &y, &width, &height}, offset, screenCoordinates)
		return rectangle(x, y, width, height)
	}
	first, last := character(start), character(start+length-1)
	if last.Min.Y >= first.Max.Y-first.Dy()/2 {
		return first // the words wrap, and the middle of them all may be on other text
	}
	return first.Union(last)
}
