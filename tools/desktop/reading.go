package desktop

import (
	"cmp"
	"context"
	"image"
	"slices"
	"strings"
)

// TextReader is an Accessibility that knows more of a window's text than its elements hold. Use it through FindText and Read.
type TextReader interface {
	FindText(ctx context.Context, window Window, menus bool, pick Picker) (Tree, error)
	Read(ctx context.Context, window Window, options ReadOptions) (Reading, error)
}

// Span is a part of a text, in bytes.
type Span struct{ Start, End int }

// Picker chooses parts of the text that an element shows. Several goroutines may call it at once.
type Picker func(element Element, text string) []Span

// Spot is a part of an element's text that was picked, and is in view.
type Spot struct {
	Element Element
	Text    string
	// Whole says that the element shows no other words.
	Whole bool
	// Bounds are the element's own if it does not tell where in it the text is.
	Bounds image.Rectangle
}

// NewSpot returns the spot of a span of an element's text, with the element's bounds.
func NewSpot(element Element, text string, span Span) Spot {
	// These mark a label, a command that opens a dialog, a required field, or the place of a child.
	const decoration = " \t\n\u00a0:.…*•\ufffc\ufeff"
	whole := strings.Trim(text[:span.Start]+text[span.End:], decoration) == ""
	return Spot{Element: element, Text: text[span.Start:span.End], Whole: whole, Bounds: element.Bounds}
}

// ReadOptions say what to read of a window.
type ReadOptions struct {
	// Ref names one element. Empty means the whole window.
	Ref string
	// Enough is how many bytes are wanted. A long text may be cut anywhere after those.
	Enough int
	// Earlier is the Rows of a reading to go on from.
	Earlier map[string]Rows
	// Scroll runs each movement of a scroll bar, by which alone a terminal tells of its earlier lines.
	Scroll func(move func() error) error
}

// Reading is the text of a window or an element, whether or not it is in view.
type Reading struct {
	Text string
	// More says that reading ended at ReadOptions.Enough.
	More bool
	// Omitted says in a sentence what could not be read, if anything.
	Omitted string
	// Canvases are the areas of whose text the window tells nothing.
	Canvases []image.Rectangle
	// Rows are those that were read of each table, by its Ref.
	Rows map[string]Rows
}

// Rows are the first rows of a table, as lines of text.
type Rows struct {
	Lines []string
	// Bytes is their length, with a line break after each.
	Bytes int
	// Width is the number of columns up to the last that has any text.
	Width int32
	// NarrowedAt is the row from which a sheet's empty columns are skipped, or 0, and Narrowed how many are left then.
	NarrowedAt, Narrowed int32
}

// Shown returns the text that an element shows, as far as its fields tell.
func (e Element) Shown() string {
	switch {
	case e.Role == RolePassword || IsLayout(e.Role) || strings.HasPrefix(e.Role, "document"):
		return ""
	case e.Editable || e.Role == RoleField || e.Role == RoleTerminal:
		return e.Value
	}
	return cmp.Or(e.Value, e.Name)
}

// FindText is Elements that also fills in the tree's Text, and its Spots with what pick chooses.
func FindText(ctx context.Context, access Accessibility, window Window, menus bool, pick Picker) (Tree, error) {
	if reader, ok := access.(TextReader); ok {
		return reader.FindText(ctx, window, menus, pick)
	}
	tree, err := access.Elements(ctx, window, menus)
	var pieces []Piece
	for _, element := range tree.Elements {
		text := element.Shown()
		pieces = append(pieces, Piece{text, element.Bounds})
		for _, span := range pick(element, text) {
			tree.Spots = append(tree.Spots, NewSpot(element, text, span))
		}
	}
	tree.Text = LayOut(pieces, "\t")
	return tree, err
}

// Read returns the text of a window or of one of its elements. It fails with ErrNoTree, ErrNoText or ErrPassword.
func Read(ctx context.Context, access Accessibility, window Window, options ReadOptions) (Reading, error) {
	if reader, ok := access.(TextReader); ok {
		return reader.Read(ctx, window, options)
	}
	tree, err := FindText(ctx, access, window, false, func(Element, string) []Span { return nil })
	if err != nil {
		return Reading{}, err
	}
	reading := Reading{Text: tree.Text}
	if options.Ref != "" {
		at := slices.IndexFunc(tree.Elements, func(e Element) bool { return e.Ref == options.Ref })
		switch {
		case at < 0:
			return Reading{}, ErrNoText
		case tree.Elements[at].Role == RolePassword:
			return Reading{}, ErrPassword
		}
		tree.Elements, tree.Partial = tree.Elements[at:at+1], false
		reading.Text = cmp.Or(tree.Elements[0].Shown(), tree.Elements[0].Value)
	}
	if tree.Partial || slices.ContainsFunc(tree.Elements, func(e Element) bool { return isShortened(e.Value) }) {
		reading.Omitted = "It has more text than can be read on this system."
	}
	return reading, nil
}

// Piece is a text and its place.
type Piece struct {
	Text   string
	Bounds image.Rectangle
}

// LayOut joins pieces in reading order, with between those of one line.
func LayOut(pieces []Piece, between string) string {
	pieces = slices.DeleteFunc(slices.Clone(pieces), func(p Piece) bool { return p.Text == "" })
	var lines []string
	for _, line := range Lines(pieces, func(p Piece) image.Rectangle { return p.Bounds }) {
		text := line[0].Text
		for i, piece := range line[1:] {
			if strings.Contains(line[i].Text+piece.Text, "\n") {
				text += "\n" + piece.Text
			} else {
				text += between + piece.Text
			}
		}
		lines = append(lines, text)
	}
	return strings.Join(lines, "\n")
}

// Lines groups things into lines from top to bottom, each from left to right.
// Two are on one line if their tops are nearly level, or if one stands beside the other and within its height.
func Lines[T any](things []T, bounds func(T) image.Rectangle) (lines [][]T) {
	const maxSlack = 12
	things = slices.Clone(things)
	slices.SortStableFunc(things, func(a, b T) int { return bounds(a).Min.Y - bounds(b).Min.Y })
	for start, end := 0, 1; start < len(things); start, end = end, end+1 {
		first := bounds(things[start])
		for end < len(things) {
			next := bounds(things[end])
			level := next.Min.Y-first.Min.Y <= min(first.Dy()/2, next.Dy()/2, maxSlack)
			centred := next.Max.Y <= first.Max.Y && first.Dy() <= 3*next.Dy() && !next.Overlaps(first)
			if !level && !centred {
				break
			}
			end++
		}
		line := things[start:end]
		slices.SortStableFunc(line, func(a, b T) int { return bounds(a).Min.X - bounds(b).Min.X })
		lines = append(lines, line)
	}
	return lines
}
