package browser

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"reins/tools"
	"reins/tools/seat"
)

// filler makes one kind of field hold a text. It returns a check that fails, saying what the field holds, once that is something else.
type filler func(s *step, ctx context.Context, el *element, text string) (check, error)

type check func(context.Context) error

// fillerOf returns the filler for the kind of field that an element is.
func fillerOf(el *element) (filler, error) {
	n := el.node
	kind := n.InputType()
	writable := (n.Tag == "input" || n.Tag == "textarea" || n.IsEditor()) && !n.Has("readonly")
	switch {
	case n.Role == "file":
		return nil, problem("takes a file: use upload")
	case slices.Contains([]string{"checkbox", "switch", "menuitemcheckbox", "radio", "menuitemradio"}, n.Role):
		return (*step).fillBox, nil
	case n.Tag == "select", slices.Contains([]string{"date", "time", "datetime-local", "month", "week", "color", "range"}, kind):
		return (*step).fillBySetting, nil
	case !n.IsField():
		return nil, problem("is no field. To type into it all the same, click it, and then use key with text")
	case !writable && (n.Role == "combobox" || n.Role == "listbox" || n.Role == "button"):
		return (*step).fillByChoosing, nil
	case !writable && (n.Role == "slider" || n.Role == "spinbutton" && n.Tag != "input"):
		return (*step).fillByArrows, nil
	}
	return (*step).fillText, nil
}

// filled is a field that has been given its text.
type filled struct {
	field *aimed
	check check
}

// fill fills the fields in their order, and stops at the first that fails.
func (s *step) fill(ctx context.Context, p prepared) error {
	var unchecked []filled
	leave := func() error { return nil }
	fields := p.fields()
	for i, f := range fields {
		typed, _ := tools.Typeable(*f.Text)
		text, submits := strings.CutSuffix(string(typed), "\n")
		field := &p.elements[i]
		err := s.use(ctx, field, func(el *element) error {
			fill, err := fillerOf(el)
			if err != nil {
				return err
			}
			isLast := i+1 == len(fields)
			if isLast && !submits && s.mayLeave(ctx, el) {
				leave = func() error { return s.leave(ctx, el, text) }
			}
			check, err := fill(s, ctx, el, text)
			if err == nil && !submits {
				check, err = s.takeSuggestion(ctx, el, text, isLast, check)
			}
			if err == nil {
				unchecked = append(unchecked, filled{field, check})
			}
			return err
		})
		// A line break after an option has always only chosen it.
		if err == nil && submits && field.node.Tag != "select" {
			err, unchecked = s.submit(ctx, field, unchecked), nil
		}
		if err != nil && len(fields) > 1 {
			return fmt.Errorf("%d of %d fields were filled: %w", i, len(fields), err)
		}
		if err != nil {
			return err
		}
	}
	if len(unchecked) == 0 {
		return nil
	}
	if err := s.settle(ctx); err != nil {
		return reacted(err)
	}
	if err := leave(); err != nil {
		return reacted(err)
	}
	s.settled = true
	return recheck(ctx, unchecked)
}

// mayLeave reports whether a field is a plain one that can lose the focus for a moment. One that the page
// itself has focused may be an editor in place, which would close.
func (s *step) mayLeave(ctx context.Context, el *element) bool {
	n := el.node
	if n.Tag != "input" && n.Tag != "textarea" || n.Role != "textbox" && n.Role != "spinbutton" || n.Has("aria-autocomplete") {
		return false
	}
	hasFocus, err := query[bool](ctx, el, "hasFocus")
	wasFilled := s.tab.lastFilled == n.Key
	s.tab.lastFilled = n.Key
	return err == nil && (!hasFocus || wasFilled)
}

// leave takes the focus from the last field and gives it back, as many a page corrects or takes a value only then.
// It does not if that would close suggestions.
func (s *step) leave(ctx context.Context, el *element, text string) error {
	page, err := s.capture(ctx)
	if err != nil || !page.SameDocument(s.tab.shown.page) || page.Suggests(text, s.tab.shown.page) {
		return err
	}
	return s.input.Do(ctx, func(turn *seat.Turn) error {
		if _, err := through[struct{}](turn, turn.Change, el, "blur"); err != nil {
			return err
		}
		if err := s.settle(turn); err != nil {
			return err
		}
		// The page may have disabled the field, or put a dialog over it.
		if _, err := through[struct{}](turn, turn.Prepare, el, "focus", false); !errors.As(err, new(problem)) {
			return err
		}
		return nil
	})
}

// submit presses Enter in a field, if it and those before it hold what they should.
func (s *step) submit(ctx context.Context, field *aimed, before []filled) error {
	if err := recheck(ctx, before); err != nil {
		return fmt.Errorf("%w, so Enter was not pressed", err)
	}
	return s.use(ctx, field, func(el *element) error { return s.pressKeys(ctx, el, []chord{enter}, true) })
}

// recheck finds a field that the page has changed since it was filled, as it may when the field loses the focus, or when another is filled.
func recheck(ctx context.Context, fields []filled) error {
	var failures []error
	for i, f := range fields {
		filledAgain := slices.ContainsFunc(fields[i+1:], func(later filled) bool { return later.field.node.Key == f.field.node.Key })
		if err := reacted(f.check(ctx)); err != nil && !filledAgain {
			failures = append(failures, f.field.named(err))
		}
	}
	return errors.Join(failures...)
}

// holds returns the check that a field's text passes a test.
func (s *step) holds(el *element, isRight func(got string) bool) check {
	return func(ctx context.Context) error {
		got, err := query[string](ctx, el, "holds")
		if err != nil || isRight(got) {
			return err
		}
		if s.env.Secret {
			return notYet{problem("now holds something else than it was given")}
		}
		return notYet{problem("now holds " + quote(got))}
	}
}

func quote(text string) string { return fmt.Sprintf("%q", tools.Shorten(text, 300)) }

// await gives the page a moment to make the check pass. A field that has gone, or a dialog, is the page's reaction to a value that it took.
func (c check) await(ctx context.Context) (check, error) {
	return c, reacted(poll(ctx, valueWait, pagePoll, func() error { return c(ctx) }))
}
