package field

import (
	"context"
	"errors"
	"fmt"
	"image"
	"strings"

	"reins/hitl"
	"reins/tools"
	"reins/tools/desktop"
)

const (
	// longestChecked is the most bytes of a field that are read back, as it is read whole at every line.
	longestChecked = 100_000
	// mostNotes is how many differences a result spells out.
	mostNotes = 5

	advice = "use fill for an exact text, or verify: false to accept it"
)

// Proofreader reads back what one call types, line by line and field by field. It is a seat.Proofreader.
// A difference becomes a note, or an error where nobody reads a note before the next key.
type Proofreader struct {
	form
	// element had the keyboard as the current line began, and held before.
	element desktop.Element
	before  desktop.Text
	// typed is the line that was checked last, and found what came of that.
	typed string
	found finding
	notes []string
	// unchecked says that a line went to something that does not tell what it holds.
	unchecked bool
	// canvas is the one that had the keyboard at the first line that went to no field. It is nil before that, and empty if there was none.
	canvas *image.Rectangle
	line   canvasLine
}

// NewProofreader returns one for text that goes to a window.
func NewProofreader(env *tools.Env, window desktop.Window) *Proofreader {
	return &Proofreader{form: form{env: env, window: window}}
}

// Begin notes where a line is about to go. It returns false once it is plain that no more can be checked.
func (p *Proofreader) Begin(ctx context.Context) bool {
	ForgetUncommitted(p.env)
	var err error
	p.before = desktop.Text{}
	p.element, err = p.focused(ctx)
	p.line = canvasLine{}
	if err != nil {
		return errors.Is(err, desktop.ErrNoFocus)
	}
	if !p.takesText(p.element) && p.element.Role != desktop.RoleTerminal && p.env.Has(hitl.Screen) {
		if p.canvas == nil {
			p.canvas = new(p.focusedCanvas(ctx))
		}
		p.line.before = p.pixels(*p.canvas)
	}
	if p.takesText(p.element) && p.element.Role != desktop.RoleCell {
		p.before, _ = p.text(ctx, p.element) // a password stays unread, here and afterwards
	}
	return p.element.Role != desktop.RoleTerminal && len(p.before.Content) <= longestChecked
}

// Check compares a line with what its field holds. commits says that the next key is Enter or Tab.
func (p *Proofreader) Check(ctx context.Context, typed string, commits bool) error {
	p.typed = typed
	if !commits {
		uncommitted.Of(p.env.Resources).Store(p)
	}
	// The tree of a browser follows its page with a delay.
	agrees := func() (bool, error) {
		p.found = p.compare(ctx, typed)
		return p.found.hasAllLetters() || p.found.verdict == completed, nil
	}
	_, err := await(ctx, shortLag, agrees)
	if err == nil && p.found.verdict == damaged {
		_, err = await(ctx, longLag, agrees)
	}
	if err == nil && p.found.noField && !p.line.before.Area.Empty() && mayBeCompleted(typed) {
		_, err = await(ctx, shortLag, func() (bool, error) { return p.line.locate(p.form), nil })
	}
	p.unchecked = p.unchecked || p.found.noField && len(letters(typed)) > 0
	if err != nil || p.found.verdict == same {
		return err
	}
	return p.report(p.found.words, p.found.verdict == damaged || p.found.verdict == completed && commits)
}

// Committed looks for what an office suite does only at the Enter or Tab: it corrects
// the last word, and a word processor takes the key as a yes to the word that it offers.
func (p *Proofreader) Committed(ctx context.Context) error {
	element, inCell := p.found.element, p.element.Role == desktop.RoleCell
	if !p.mayChangeAtCommit() {
		return nil
	}
	if !p.line.area.Empty() {
		return p.checkCanvas(ctx, "the next key")
	}
	if inCell {
		element = p.element
	}
	now, err := p.text(ctx, element)
	if err != nil {
		return context.Cause(ctx) // the element may have gone with the key
	}
	added := attempt{before: p.found.text, after: now}.inserted()
	switch {
	case inCell && isCorrected(p.typed, now.Content):
		return p.report(p.describe(element, p.typed, now.Content)+" as the cell was left", true)
	case !inCell && changesCase(p.typed, now.Content):
		return p.report(p.describe(element, p.typed, now.Content)+" as the line was ended", true)
	case !inCell && len(now.Content) == len(p.found.text.Content)+len(added) && isWord(added):
		return p.report(p.describe(element, p.typed, p.typed+added)+", as the next key accepted a completion", true)
	}
	return nil
}

func (p *Proofreader) mayChangeAtCommit() bool {
	return p.found.hasAllLetters() && p.found.element.Role == roleParagraph || !p.line.area.Empty()
}

// checkCanvas looks for a completion that the last input has accepted.
func (p *Proofreader) checkCanvas(ctx context.Context, input string) error {
	became := p.line.completion(ctx, p.form, p.typed)
	if became == "" {
		return context.Cause(ctx)
	}
	return p.report(p.describe(desktop.Element{}, p.typed, became)+", as "+input+" accepted a completion", true)
}

func (p *Proofreader) report(difference string, certain bool) error {
	if certain && p.env.Seat.Scripted() {
		return errors.New(difference + ": " + advice)
	}
	p.notes = append(p.notes, "Check this: "+difference+".")
	return nil
}

// Notes tells of the differences that were no error.
func (p *Proofreader) Notes() string {
	notes := strings.Join(p.notes[:min(len(p.notes), mostNotes)], " ")
	if more := len(p.notes) - mostNotes; more > 0 {
		notes += fmt.Sprintf(" There are %d more differences.", more)
	}
	if p.unchecked {
		notes += " The text could not be read back, as the focus is on no editable field: the application may have changed or ignored it."
	}
	return strings.TrimSpace(notes)
}

// finding is the outcome of one comparison.
type finding struct {
	verdict verdict
	words   string
	// noField says that no field had the keyboard, before the line or after it.
	noField bool
	// element is the field that was read, and text what it held. They are zero if none could be.
	element desktop.Element
	text    desktop.Text
}

func (f finding) hasAllLetters() bool { return f.verdict == same || f.verdict == restyled }

// compare finds no difference where it cannot read.
func (p *Proofreader) compare(ctx context.Context, typed string) finding {
	now, err := p.focused(ctx)
	if err != nil || !p.takesText(now) || now.Role == desktop.RoleCell {
		// A field that was full may have passed the focus on to a button.
		return finding{noField: !p.takesText(p.element)}
	}
	a := attempt{typed: typed, moved: now.Ref != p.element.Ref}
	a.after, err = p.text(ctx, now)
	switch {
	case err != nil:
		return finding{}
	case p.element.Role == desktop.RoleCell:
		a.moved = false // the first key has opened the cell's editor
	case !a.moved:
		a.before, a.multiLine = p.before, p.isMultiLine(ctx, now)
	}
	v, became := a.judge()
	return finding{verdict: v, words: p.describe(now, typed, became), element: now, text: a.after}
}

func (f form) describe(element desktop.Element, typed, became string) string {
	switch {
	case !f.mayQuote():
		return "the field holds another text than was typed"
	case became == "":
		return fmt.Sprintf("%s was typed, and %s shows none of it", quote(typed), nameOf(element))
	}
	// Of a long line, show where it goes wrong.
	want, got := []rune(typed), []rune(became)
	if skip := commonPrefix(want, got) - longestQuote/2; skip > 0 {
		typed, became = "…"+string(want[skip:]), "…"+string(got[skip:])
	}
	return fmt.Sprintf("%s was typed, and became %s in %s", quote(typed), quote(became), nameOf(element))
}

func nameOf(element desktop.Element) string {
	if element.Name == "" {
		return "the field"
	}
	return quote(element.Name)
}
