package desktop

import "context"

// Editor is an Accessibility that can work a field. FocusElement and SetText are input, and must pass the gate.
type Editor interface {
	// Field fails with ErrNoText if the element has gone.
	Field(ctx context.Context, ref string) (Field, error)
	// Encloses reports whether one element is, or lies inside, another.
	Encloses(ctx context.Context, outer, inner string) bool
	// FocusElement asks for an element to get the keyboard. It fails with errors.ErrUnsupported if the toolkit refuses.
	FocusElement(ctx context.Context, ref string) error
	// SetText replaces an element's text. It fails with errors.ErrUnsupported if the toolkit cannot do that as an edit.
	SetText(ctx context.Context, ref, text string) error
}

// Field is what an element tells beside its text, also if that is a password.
type Field struct {
	Focused, MultiLine bool
	// Length is in the toolkit's unit, which is runes or UTF-16.
	Length int
}

// Lender is a desktop that can put text on the clipboard for one paste, and then bring back all that was there.
type Lender interface {
	// LendClipboard offers text to one process, and refuses it to clipboard managers and all others.
	LendClipboard(ctx context.Context, text string, pid int) (Loan, error)
}

// Loan is text that is on the clipboard for the moment.
type Loan interface {
	// Taken is closed once the process has fetched the text.
	Taken() <-chan struct{}
	// End brings back what the clipboard held, unless something has been copied since.
	End()
}
