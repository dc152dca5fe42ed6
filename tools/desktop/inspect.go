package desktop

import (
	"context"
	"errors"
	"slices"
	"strings"
)

var (
	// ErrNoFocus says that none of a window's elements has the keyboard, or that the window does not tell which.
	ErrNoFocus = errors.New("none of its elements has the keyboard")
	// ErrNoText says that an element has gone, or holds no text that could be read.
	ErrNoText = errors.New("its text cannot be read")
	// ErrPassword refuses to read a password field.
	ErrPassword = errors.New("a password is never read")
)

// Text is all that a control holds. Positions count runes.
type Text struct {
	Content string
	// Caret is -1 if it is not known.
	Caret int
	// SelectionStart and SelectionEnd are equal if nothing is selected.
	SelectionStart, SelectionEnd int
}

// Inspector is an Accessibility that can answer for one element without listing all of them.
// Use it through FocusedElement and ElementText.
type Inspector interface {
	FocusedElement(ctx context.Context, window Window) (Element, error)
	ElementText(ctx context.Context, ref string) (Text, error)
}

// FocusedElement returns the innermost element of a window that has the keyboard: in a sheet, the
// current cell or its editor. Its Bounds may be empty. It fails with ErrNoTree or ErrNoFocus.
func FocusedElement(ctx context.Context, access Accessibility, window Window) (Element, error) {
	if inspector, ok := access.(Inspector); ok {
		return inspector.FocusedElement(ctx, window)
	}
	tree, err := access.Elements(ctx, window, false)
	if err != nil {
		return Element{}, err
	}
	for _, element := range slices.Backward(tree.Elements) {
		if element.Focused {
			return element, nil
		}
	}
	return Element{}, ErrNoFocus
}

// ElementText returns the whole text of one of a window's elements. It fails with ErrPassword or ErrNoText.
func ElementText(ctx context.Context, access Accessibility, window Window, ref string) (Text, error) {
	if inspector, ok := access.(Inspector); ok {
		return inspector.ElementText(ctx, ref)
	}
	tree, err := access.Elements(ctx, window, false)
	if err != nil {
		return Text{}, err
	}
	at := slices.IndexFunc(tree.Elements, func(e Element) bool { return e.Ref == ref })
	switch {
	case at >= 0 && tree.Elements[at].Role == RolePassword:
		return Text{}, ErrPassword
	case at < 0 || isShortened(tree.Elements[at].Value):
		return Text{}, ErrNoText
	}
	return Text{Content: tree.Elements[at].Value, Caret: -1}, nil
}

func isShortened(value string) bool {
	return strings.HasSuffix(value, "…") && len([]rune(value)) > MaxValueLength
}
