// Package ocr reads text from the screen's pixels with tesseract, for windows that tell nothing of themselves.
package ocr

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"image"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"reins/control/proc"
	"reins/tools"
	"reins/tools/desktop"
)

// ErrNotInstalled names the cure.
var ErrNotInstalled = errors.New("reading text from pixels needs tesseract, which is not installed (on Debian: apt install tesseract-ocr)")

// Word is one that was recognized, with its place on the screen.
type Word struct {
	Text   string
	Bounds image.Rectangle
	// Wrapped says that it begins a new line, and may be the rest of the word before it.
	Wrapped bool
}

// Phrase is words that stand together on a line, as a label's do.
type Phrase []Word

func (p Phrase) String() string {
	var text strings.Builder
	for i, word := range p {
		if word.Wrapped {
			text.WriteByte('\n')
		} else if i > 0 {
			text.WriteByte(' ')
		}
		text.WriteString(word.Text)
	}
	return text.String()
}

// Bounds returns the place of all its words.
func (p Phrase) Bounds() image.Rectangle { return p.BoundsOf(desktop.Span{End: len(p.String())}) }

// BoundsOf returns the place of the words that a span of its String touches.
func (p Phrase) BoundsOf(span desktop.Span) (bounds image.Rectangle) {
	start := 0
	for _, word := range p {
		if start < span.End && start+len(word.Text) > span.Start {
			bounds = bounds.Union(word.Bounds)
		}
		start += len(word.Text) + 1
	}
	return bounds
}

// Line is the phrases of one line, from left to right.
type Line []Phrase

func (l Line) String() string {
	phrases := make([]string, len(l))
	for i, phrase := range l {
		phrases[i] = phrase.String()
	}
	return strings.Join(phrases, "  ")
}

// results spares a run that waits for a text from recognizing the same pixels again and again.
var results tools.PerRun[sync.Map]

var seed = maphash.MakeSeed()

// Read recognizes the text in an area of the screen, but for what lies in the covered parts.
func Read(ctx context.Context, env *tools.Env, area image.Rectangle, covered []image.Rectangle) ([]Line, error) {
	area = area.Intersect(env.Seat.Desktop().Bounds())
	var frame desktop.Frame
	if !area.Empty() {
		if err := env.Seat.Desktop().Capture(area, func(shot desktop.Frame) { frame = shot.Crop(area) }); err != nil {
			return nil, err
		}
	}
	return ReadFrame(ctx, env, frame, covered)
}

// ReadFrame is Read for pixels that were taken earlier. It needs no desktop.
func ReadFrame(ctx context.Context, env *tools.Env, frame desktop.Frame, covered []image.Rectangle) ([]Line, error) {
	child := proc.Child{
		// Mode 6 keeps lines whole. More threads only spin, and the text is never light on dark.
		Program: "tesseract", Args: []string{"stdin", "stdout", "--psm", "6", "--dpi", "300", "-c", "tessedit_do_invert=0", "-c", "tessedit_create_tsv=1"},
		Env: slices.Concat(env.Environ, []string{"OMP_THREAD_LIMIT=1"}),
	}
	if child.NotInstalled() {
		return nil, ErrNotInstalled
	}
	if frame.Area.Empty() {
		return nil, nil
	}
	known := results.Of(env.Resources)
	asShown := pixels{fmt.Sprint(frame.Area, covered), maphash.Bytes(seed, frame.Pix)}
	if lines, ok := known.Load(asShown); ok {
		return lines.([]Line), nil
	}
	lines, err := recognize(ctx, env, child, frame, covered)
	if err == nil {
		known.Store(asShown, lines)
	}
	return lines, err
}

// pixels stands for what an area shows, or for its ink, which a caret or a highlight does not change.
type pixels struct {
	place string
	hash  uint64
}

func recognize(ctx context.Context, env *tools.Env, tesseract proc.Child, frame desktop.Frame, covered []image.Rectangle) ([]Line, error) {
	ink := inkOf(frame)
	for _, part := range covered {
		erase(ink, part)
	}
	inked := inkedArea(ink)
	if inked.Empty() {
		return nil, nil
	}
	known, key := results.Of(env.Resources), pixels{frame.Area.String(), maphash.Bytes(seed, ink.Pix)}
	if lines, ok := known.Load(key); ok {
		return lines.([]Line), nil
	}
	inked = inked.Inset(-margin)
	zoom := zoomFor(inked)
	tesseract.Stdin = bytes.NewReader(enlarged(ink, inked, zoom))
	table, err := env.Resources.Output(ctx, tesseract)
	if err != nil {
		return nil, fmt.Errorf("the text could not be recognized: %w", err)
	}
	lines := parse(string(table), inked.Min, zoom)
	known.Store(key, lines)
	return lines, nil
}

// parse reads tesseract's table, which has a row for each line and then for each of its words.
func parse(table string, origin image.Point, zoom int) (lines []Line) {
	const (
		level, left, top, width, height, confidence, text = 0, 6, 7, 8, 9, 10, 11
		lineLevel, wordLevel                              = "4", "5"
		// Icons come back as marks that tesseract is not sure of.
		sureOfMark = 70
	)
	var words []Word
	endLine := func() {
		if len(words) > 0 {
			lines, words = append(lines, phrases(words)), nil
		}
	}
	for row := range strings.Lines(table) {
		fields := strings.Split(row, "\t")
		if fields[level] == lineLevel {
			endLine()
		}
		if fields[level] != wordLevel || len(fields) <= text {
			continue
		}
		number := func(field int) int {
			n, _ := strconv.ParseFloat(fields[field], 64) // these columns hold only numbers
			return int(n)
		}
		word := strings.TrimSpace(fields[text])
		isMark := !strings.ContainsFunc(word, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) })
		if word == "" || isMark && number(confidence) < sureOfMark {
			continue
		}
		box := image.Rect(0, 0, number(width)+zoom-1, number(height)+zoom-1).Add(image.Pt(number(left), number(top)))
		words = append(words, Word{Text: word, Bounds: image.Rectangle{Min: box.Min.Div(zoom), Max: box.Max.Div(zoom)}.Add(origin)})
	}
	endLine()
	return lines
}

// phrases splits a line's words at every gap that is wider than a space.
func phrases(words []Word) Line {
	line := Line{words[:1:1]}
	for i, word := range words[1:] {
		before := words[i]
		letter := (before.Bounds.Dx() + word.Bounds.Dx()) / len([]rune(before.Text+word.Text))
		if word.Bounds.Min.X-before.Bounds.Max.X > 2*letter {
			line = append(line, nil)
		}
		line[len(line)-1] = append(line[len(line)-1], word)
	}
	return line
}

// Captions returns all the phrases, with those joined that wrap as a name under an icon does: close below each other, and centred.
func Captions(lines []Line) (captions []Phrase) {
	for _, phrase := range slices.Concat(lines...) {
		below := phrase.Bounds()
		above := slices.IndexFunc(captions, func(caption Phrase) bool {
			const slack = 4
			all, last := caption.Bounds(), caption[len(caption)-1].Bounds
			offCentre, indent := all.Min.X+all.Max.X-below.Min.X-below.Max.X, all.Min.X-below.Min.X
			gap := below.Min.Y - last.Max.Y
			// An icon may be recognized as a tall letter or two.
			sameSize := 5*min(below.Dy(), last.Dy()) >= 2*max(below.Dy(), last.Dy())
			return sameSize && gap >= 0 && gap <= max(below.Dy(), last.Dy()) && max(offCentre, -offCentre) <= 2*slack && max(indent, -indent) > 1
		})
		if above < 0 {
			captions = append(captions, phrase)
			continue
		}
		wrapsAt := len(captions[above])
		captions[above] = slices.Concat(captions[above], phrase)
		captions[above][wrapsAt].Wrapped = true
	}
	return captions
}
