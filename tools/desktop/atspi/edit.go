package atspi

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"reins/tools/desktop"
)

const stateMultiLine = 1 << 17

// Field implements desktop.Editor.
func (r *Reader) Field(ctx context.Context, ref string) (desktop.Field, error) {
	w, end, err := r.begin(ctx)
	if err != nil {
		return desktop.Field{}, err
	}
	defer end()
	n := w.nodeOf(ref)
	var length int32
	if !w.call(n, property, &length, textInterface, "CharacterCount") {
		return desktop.Field{}, cmp.Or(w.err(), desktop.ErrNoText)
	}
	state := w.state(n)
	return desktop.Field{Focused: state&stateFocused != 0, MultiLine: state&stateMultiLine != 0, Length: int(length)}, w.err()
}

// Encloses implements desktop.Editor.
func (r *Reader) Encloses(ctx context.Context, outer, inner string) bool {
	const maxDepth = 32 // a faulty tree may have a cycle
	w, end, err := r.begin(ctx)
	if err != nil {
		return false
	}
	defer end()
	n := w.nodeOf(inner)
	for depth := 0; n.exists() && n.ref() != outer && depth < maxDepth; depth++ {
		n = w.parent(n)
	}
	return n.ref() == outer
}

// FocusElement implements desktop.Editor.
func (r *Reader) FocusElement(ctx context.Context, ref string) error {
	w, end, err := r.begin(ctx)
	if err != nil {
		return err
	}
	defer end()
	// A sheet would keep its selected range, and paste there.
	if sheet, _, isCell := strings.Cut(ref, "#"); isCell {
		if err := w.request(w.nodeOf(sheet), "org.a11y.atspi.Selection.ClearSelection"); err != nil {
			return err
		}
	}
	return w.request(w.nodeOf(ref), component+".GrabFocus")
}

// SetText implements desktop.Editor.
func (r *Reader) SetText(ctx context.Context, ref, text string) error {
	w, end, err := r.begin(ctx)
	if err != nil {
		return err
	}
	defer end()
	n := w.nodeOf(ref)
	// Qt sets a line's text past its validator, and does not tell the application that it was edited.
	if toolkit, _ := toolkitOf(w.ctx, w.bus, n.Sender); toolkit == "Qt" && w.state(n)&stateMultiLine == 0 {
		return errors.ErrUnsupported
	}
	return w.request(n, "org.a11y.atspi.EditableText.SetTextContents", text)
}

// request calls a method that changes something, and says whether it did.
func (w *walk) request(n node, method string, args ...any) error {
	var done bool
	if w.call(n, method, &done, args...) && done {
		return nil
	}
	return cmp.Or(w.err(), errors.ErrUnsupported)
}
