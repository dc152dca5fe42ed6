// Package field puts text into an application's fields, and reads back what they made of it.
// Fill makes one hold exactly a text. A Proofreader only checks what keystrokes have left there.
package field

import (
	"context"
	"time"

	"reins/control"
	"reins/hitl"
	"reins/tools"
	"reins/tools/desktop"
)

const (
	// shortLag is how long a browser's tree is commonly behind its page, and longLag how long it gets before a step fails.
	shortLag = 400 * time.Millisecond
	longLag  = 2 * time.Second
	// longestQuote is how much of a field's text a message shows.
	longestQuote = 200
)

// form is the window whose fields are worked.
type form struct {
	env    *tools.Env
	window desktop.Window
}

func (f form) focused(ctx context.Context) (desktop.Element, error) {
	return desktop.FocusedElement(ctx, f.env.Access, f.window)
}

func (f form) text(ctx context.Context, element desktop.Element) (desktop.Text, error) {
	return desktop.ElementText(ctx, f.env.Access, f.window, element.Ref)
}

// editor is nil on a platform that can only read elements.
func (f form) editor() desktop.Editor {
	editor, _ := f.env.Access.(desktop.Editor)
	return editor
}

func (f form) takesText(e desktop.Element) bool {
	switch {
	case e.Role == desktop.RoleTerminal:
		return false
	case e.Editable || e.Role == roleSpin: // Qt does not call a spin box editable
		return true
	}
	// Only the role tells on a platform that does not say what is editable.
	return f.editor() == nil && (e.Role == desktop.RoleField || e.Role == desktop.RolePassword)
}

// isMultiLine is true also if that is not known.
func (f form) isMultiLine(ctx context.Context, element desktop.Element) bool {
	if f.editor() == nil {
		return true
	}
	field, err := f.editor().Field(ctx, element.Ref)
	return err != nil || field.MultiLine
}

// mayQuote reports whether a message may show what a field holds. The redactor would not know a damaged secret.
func (f form) mayQuote() bool { return !f.env.Secret && f.env.Has(hitl.Screen) }

func quote(text string) string { return tools.Quote(tools.Shorten(text, longestQuote)) }

// await is control.Poll at a pace that leaves an application time between two questions.
func await(ctx context.Context, limit time.Duration, done func() (bool, error)) (bool, error) {
	const longestInterval = 50 * time.Millisecond
	ok, err := control.Poll(ctx, limit, longestInterval, done)
	return ok, firstCause(ctx, err)
}

// firstCause prefers the end of ctx to the error that it led to.
func firstCause(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}
