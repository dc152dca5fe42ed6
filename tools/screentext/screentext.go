// Package screentext reads the text of a window, an element or a region: from
// the accessibility tree, and from the pixels where that tells nothing.
package screentext

import (
	"context"
	"errors"
	"fmt"
	"image"
	"regexp"
	"slices"
	"strings"

	"reins/tools"
	"reins/tools/desktop"
	"reins/tools/locate"
)

const recognizedNote = "Recognized in the pixels by tesseract, which sees only what is in view and may misread a character."

// Text is what was read.
type Text struct {
	Text string
	// More says that reading ended once there was enough.
	More bool
	// Notes are sentences on how it was read, and on what is missing.
	Notes []string
}

func (t *Text) note(sentence string) {
	if sentence != "" && !slices.Contains(t.Notes, sentence) {
		t.Notes = append(t.Notes, sentence)
	}
}

// Of reads a match's element, or its window if it has none. It may end after the page that begins at offset.
func Of(ctx context.Context, env *tools.Env, match locate.Match, offset int) (Text, error) {
	if match.Element.Ref == "" && match.Element.Name != "" {
		return Text{Text: match.Element.Name, Notes: []string{recognizedNote}}, nil
	}
	reading, err := readPage(ctx, env, match, offset)
	noTree := errors.Is(err, desktop.ErrNoTree) && match.Element.Ref == ""
	if noTree {
		reading.Canvases, err = []image.Rectangle{match.Window.Bounds}, nil
	}
	text := Text{Text: reading.Text, More: reading.More}
	text.note(reading.Omitted)
	if err == nil && len(reading.Canvases) > 0 {
		err = text.addCanvases(ctx, env, match.Window, reading.Canvases)
	}
	if err != nil && noTree {
		err = fmt.Errorf("%w, and %w", desktop.ErrNoTree, err)
	}
	if err != nil {
		return Text{}, fmt.Errorf("the window %q cannot be read: %w", match.Window.Title, err)
	}
	return text, nil
}

// addCanvases adds what the pixels of some areas show. Where that cannot be done, it fails only if there is no other text.
func (t *Text) addCanvases(ctx context.Context, env *tools.Env, window desktop.Window, areas []image.Rectangle) error {
	pixels, err := locate.Pixels(env, window)
	if err != nil {
		return err
	}
	var lines []string
	if t.Text != "" {
		lines = []string{t.Text}
	}
	for _, area := range areas {
		found, err := pixels.Recognize(ctx, env, area)
		if err == nil && pixels.Covered(area) {
			err = locate.ErrCovered
		}
		switch {
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case err != nil && len(lines)+len(found) == 0:
			return err
		case err != nil:
			t.note("A part is missing: " + err.Error() + ".")
		}
		for _, line := range found {
			lines = append(lines, line.String())
		}
		if len(found) > 0 || t.Text == "" {
			t.note(recognizedNote)
		}
	}
	t.Text = strings.Join(lines, "\n")
	return nil
}

// word leaves out the characters that stand for an element's children.
var word = regexp.MustCompile(`[^\s\x{fffc}]+`)

// InRegion reads what shows in an area of the screen. windowName, if not empty, limits that to the windows which it stands for.
func InRegion(ctx context.Context, env *tools.Env, region image.Rectangle, windowName string) (text Text, err error) {
	survey, err := locate.SurveyOf(env, windowName)
	if err != nil {
		return text, err
	}
	survey.Wanted = slices.DeleteFunc(slices.Clone(survey.Wanted), func(w desktop.Window) bool {
		return !w.Bounds.Overlaps(region) || windowName == "" && survey.Hides(w, w.Bounds.Intersect(region))
	})
	survey.Pick = func(element desktop.Element, shown string) (spans []desktop.Span) {
		switch {
		case shown == "" || !element.Bounds.Overlaps(region) || element.InToolBar && element.Role == desktop.RoleButton:
		case element.Role == desktop.RoleCell || element.Bounds.In(region) && !strings.ContainsAny(shown, "\n\ufffc"):
			return []desktop.Span{{End: len(shown)}}
		default:
			for _, found := range word.FindAllStringIndex(shown, -1) {
				spans = append(spans, desktop.Span{Start: found[0], End: found[1]})
			}
		}
		return spans
	}
	var pieces []desktop.Piece
	between := "\t"
	for _, tree := range survey.Trees(ctx, env) {
		if tree.Err != nil && !errors.Is(tree.Err, desktop.ErrNoTree) {
			return text, tree.Failure()
		}
		for _, spot := range tree.Spots {
			if !locate.Center(spot.Bounds).In(region) {
				continue
			}
			pieces = append(pieces, desktop.Piece{Text: strings.ReplaceAll(spot.Text, "\ufeff", ""), Bounds: spot.Bounds})
			if !spot.Whole {
				between = " "
			}
		}
		for _, area := range tree.Canvases() {
			if !area.Overlaps(region) {
				continue
			}
			lines, err := tree.Recognize(ctx, env, area.Intersect(region))
			if err != nil {
				return text, fmt.Errorf("the window %q tells nothing of that region, and %w", tree.Window.Title, err)
			}
			text.note(recognizedNote)
			for _, phrase := range slices.Concat(lines...) {
				pieces = append(pieces, desktop.Piece{Text: phrase.String(), Bounds: phrase.Bounds()})
			}
		}
	}
	text.Text = desktop.LayOut(pieces, between)
	return text, nil
}
