package field

import (
	"context"
	"errors"
	"fmt"
	"image"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"reins/tools"
	"reins/tools/desktop"
	"reins/tools/locate"
)

// longestTyped is the most characters for which keys are tried before the quicker routes.
const longestTyped = 100

// filler makes one field hold one text.
type filler struct {
	form
	// target is the element that was named, and field the one that takes the keys.
	target, field desktop.Element
	want          string
	// held is what the field held when it was last read.
	held desktop.Text
	// omitted says what was missing from that reading, if anything.
	omitted string
}

// route is one way to replace a field's text. It fails with errors.ErrUnsupported if it does not apply.
type route func(context.Context) error

// Fill makes an element of a window hold exactly text, and leaves the keyboard there.
// It returns a remark if the application shows the same value in another form.
func Fill(ctx context.Context, env *tools.Env, window desktop.Window, target desktop.Element, text string) (remark string, err error) {
	f := &filler{form: form{env: env, window: window}, target: target, want: text}
	if err := f.checkFillable(ctx, target); err != nil {
		return "", err
	}
	if err := env.Seat.Focus(ctx, window); err != nil {
		return "", err
	}
	f.field, err = f.moveTo(ctx, target)
	switch {
	case err != nil:
		return "", err
	case target.Role == roleSpin || f.field.Role == roleSpin:
		return f.fillSpin(ctx)
	case !f.takesText(f.field):
		return "", fmt.Errorf("this %s takes no text: click it, and choose", target.Role)
	case f.field.Role == desktop.RoleCell:
		return f.fillCell(ctx)
	case strings.Contains(text, "\n") && !f.isMultiLine(ctx, f.field):
		return "", errors.New("the field takes one line, and the text has a line break: press Enter with key")
	case f.field.Role == desktop.RolePassword:
		return "", f.fillPassword(ctx)
	}
	err = f.fillText(ctx)
	if errors.Is(err, desktop.ErrPassword) {
		return "", f.fillPassword(ctx) // GTK 4 shows that a field hides its text only once it has some
	}
	return "", err
}

// routes puts keys first where they are quick, as they are what an application expects, and the clipboard, which is the person's, last.
func (f *filler) routes() []route {
	switch {
	case f.target.Role == roleParagraph:
		return []route{f.set} // to select all would select the whole document
	case utf8.RuneCountInString(f.want) <= longestTyped:
		return []route{f.retype, f.set, f.paste}
	}
	return []route{f.set, f.paste, f.retype}
}

func (f *filler) fillText(ctx context.Context) error {
	multiLine, tried := f.isMultiLine(ctx, f.field), false
	for _, enter := range f.routes() {
		err := enter(ctx)
		if errors.Is(err, errors.ErrUnsupported) {
			continue
		}
		if err != nil {
			return err
		}
		tried = true
		if exact, err := f.settle(ctx, multiLine); exact || err != nil {
			return err
		}
		if f.omitted != "" {
			break // no other route could be checked either
		}
		// Further keys would go to the next field, if this one has passed the focus on.
		if _, err := f.moveTo(ctx, f.target); err != nil {
			return errors.Join(f.mismatch(), err)
		}
	}
	if !tried {
		return errors.New("this field can be given such a text only by keystrokes: use type")
	}
	if exact, err := await(ctx, longLag, func() (bool, error) { return f.isExact(ctx) }); exact || err != nil {
		return err
	}
	return f.mismatch()
}

// settle waits for the text to show, and removes the completions that the application offers.
func (f *filler) settle(ctx context.Context, multiLine bool) (exact bool, err error) {
	err = f.awaitArrival(ctx)
	if err == nil && !multiLine {
		err = f.env.Seat.Quiet(ctx) // a completion may have to be looked up first
	}
	if err == nil {
		exact, err = f.isExact(ctx)
	}
	if err == nil && f.isCompleted() {
		exact, err = f.pressAndCheck(ctx, desktop.Delete)
	}
	// A list of suggestions would cover the next field, and take the next click or Enter.
	if err == nil && !multiLine && f.showsSuggestions() {
		exact, err = f.pressAndCheck(ctx, desktop.Escape)
	}
	return exact, err
}

func (f *filler) pressAndCheck(ctx context.Context, key desktop.Key) (exact bool, err error) {
	err = f.press(ctx, key)
	if err == nil {
		err = f.env.Seat.Quiet(ctx)
	}
	if err != nil {
		return false, err
	}
	return await(ctx, shortLag, func() (bool, error) { return f.isExact(ctx) })
}

// showsSuggestions reports whether the application has popped a window up just below or above the field.
func (f *filler) showsSuggestions() bool {
	const gap = 14
	desk, bounds := f.env.Seat.Desktop(), f.target.Bounds
	managed, _ := desk.List() // a fault of the desktop shows at the next key
	return slices.ContainsFunc([]int{bounds.Max.Y + gap, bounds.Min.Y - gap}, func(y int) bool {
		id, _ := desk.At(image.Pt(locate.Center(bounds).X, y))
		popup, err := desk.Describe(id)
		isManaged := slices.ContainsFunc(managed, func(w desktop.Window) bool { return w.ID == id })
		return err == nil && !isManaged && popup.PID == f.window.PID && popup.Kind != desktop.Tooltip
	})
}

func (f *filler) awaitArrival(ctx context.Context) error {
	_, err := await(ctx, shortLag, func() (bool, error) {
		exact, err := f.isExact(ctx)
		return exact || f.isCompleted(), err
	})
	return err
}

func (f *filler) isExact(ctx context.Context) (exact bool, err error) {
	f.held, err = f.text(ctx, f.subject())
	if errors.Is(err, desktop.ErrNoText) && f.field.Role == roleParagraph {
		// A document has no text but that of its paragraphs.
		var whole desktop.Reading
		whole, err = desktop.Read(ctx, f.env.Access, f.window, desktop.ReadOptions{Ref: f.target.Ref, Enough: len(f.want) + longestQuote})
		f.held, f.omitted = desktop.Text{Content: whole.Text, Caret: -1}, whole.Omitted
	}
	if errors.Is(err, desktop.ErrNoText) {
		return false, errors.New("the field cannot be read back, so what it holds is not known")
	}
	return err == nil && sameText(f.held, f.want), err
}

// subject is the element whose text counts. A document's keys go to one of its paragraphs.
func (f *filler) subject() desktop.Element {
	if f.field.Role == roleParagraph {
		return f.target
	}
	return f.field
}

// isCompleted reports whether the field holds more than the text, and has the rest selected.
func (f *filler) isCompleted() bool {
	return f.held.SelectionStart == utf8.RuneCountInString(f.want) && f.held.SelectionEnd > f.held.SelectionStart
}

func (f *filler) mismatch() error {
	held, want := []rune(f.held.Content), []rune(f.want)
	switch same := commonPrefix(held, want); {
	case f.omitted != "":
		return fmt.Errorf("the text was entered, but cannot be checked. %s", f.omitted)
	case !f.mayQuote():
		return errors.New("the field now holds another text")
	case same > longestQuote/2:
		return fmt.Errorf("the field now holds %d characters in place of %d, and after the first %d it has %s", len(held), len(want), same, quote(string(held[same:])))
	}
	return fmt.Errorf("the field now holds %s", quote(f.held.Content))
}

// fillPassword uses keys alone, and can check only the length.
func (f *filler) fillPassword(ctx context.Context) error {
	err := f.retype(ctx)
	if errors.Is(err, errors.ErrUnsupported) {
		return errors.New("a password cannot have a tab or a line break")
	}
	if err != nil || f.editor() == nil {
		return err
	}
	runes := []rune(f.want)
	whole, err := await(ctx, longLag, func() (bool, error) {
		field, err := f.editor().Field(ctx, f.field.Ref)
		return field.Length == len(runes) || field.Length == len(utf16.Encode(runes)), err
	})
	if err == nil && !whole {
		return errors.New("the password field does not hold as many characters as were typed")
	}
	return err
}

func (f *filler) remark() string {
	if f.held.Content == f.want || !f.mayQuote() {
		return ""
	}
	return "It shows as " + quote(f.held.Content) + "."
}
