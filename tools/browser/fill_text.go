package browser

import (
	"context"
	"errors"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/chromedp/cdproto/input"

	"reins/control"
	"reins/tools/field"
	"reins/tools/seat"
)

const (
	// valueWait is how long a field gets to show what it was given.
	valueWait = time.Second
	// longestByKeys is the most characters that are typed one by one into a field which did not take them at once.
	longestByKeys = 200
)

// fillText puts the text in at once, as pasting does, and types its last character, for scripts that listen to keys alone.
// A field with a mask may need every key, and gets them if that has failed.
func (s *step) fillText(ctx context.Context, el *element, text string) (check, error) {
	if el.node.Tag == "input" && strings.Contains(text, "\n") {
		return nil, problem("takes one line, and the text has more")
	}
	isRight := s.textCheck(el, text)
	last, size := utf8.DecodeLastRuneInString(text)
	// In an editor, a key could set off a shortcut, such as closing a bracket.
	if last > unicode.MaxASCII || unicode.IsControl(last) || el.node.IsEditor() {
		size = 0
	}
	if err := s.replaceText(ctx, el, text[:len(text)-size], text[len(text)-size:]); err != nil {
		return nil, err
	}
	err := isRight(ctx)
	if errors.As(err, new(notYet)) {
		_, _ = el.renderer.nextFrame(ctx) // the check meets any fault
		err = isRight(ctx)
	}
	if !errors.As(err, new(notYet)) {
		return isRight, reacted(err)
	}
	if el.node.Tag == "input" && utf8.RuneCountInString(text) <= longestByKeys {
		if err := s.replaceText(ctx, el, "", text); err != nil {
			return nil, err
		}
	}
	return isRight.await(ctx)
}

func (s *step) textCheck(el *element, text string) check {
	switch {
	case el.node.IsPassword():
		return func(ctx context.Context) error {
			same, err := query[bool](ctx, el, "holdsExactly", text)
			if err != nil || same {
				return err
			}
			return notYet{problem("now holds another password than it was given")}
		}
	case el.node.IsEditor():
		// An editor has its own ideas of spaces and paragraphs.
		words := func(text string) string { return strings.Join(strings.Fields(strings.Map(withoutMarkers, text)), " ") }
		return s.holds(el, func(got string) bool { return words(got) == words(text) })
	}
	return s.holds(el, func(got string) bool {
		// The redactor would not know a secret in another form.
		if s.env.Secret && got != text {
			s.tab.refs.Conceal(el.node)
		}
		return field.IsReformatted(text, got)
	})
}

// withoutMarkers drops the characters of no width with which editors hold an empty line open.
func withoutMarkers(r rune) rune {
	if r == '\ufeff' || r == '\u200b' {
		return -1
	}
	return r
}

// replaceText selects all of a field's text, puts one part in its place, and types the other. It starts again after a pause.
func (s *step) replaceText(ctx context.Context, el *element, pasted, typed string) error {
	top := s.tab.top
	return s.input.Do(ctx, func(turn *seat.Turn) error {
		if err := focus(turn, el, true); err != nil {
			return err
		}
		if err := s.selectForReplacing(turn, el, pasted == ""); err != nil {
			return err
		}
		if pasted != "" {
			if err := dispatch(turn, turn.Change, top, input.InsertText, input.InsertTextParams{Text: pasted}); err != nil {
				return err
			}
		}
		for _, r := range typed {
			// The rest must not go to a field to which the page has moved on.
			if hasFocus, err := query[bool](turn, el, "hasFocus"); err != nil || !hasFocus {
				return err
			}
			if err := strike(turn, turn.Change, top, chord{strokeOf(r)}); err != nil {
				return reacted(err)
			}
			control.ResetClocks(turn)
		}
		return nil
	})
}

// selectForReplacing finishes what focus has begun. With erase, it also deletes what is selected.
func (s *step) selectForReplacing(turn *seat.Turn, el *element, erase bool) error {
	// Editors keep a selection of their own, and masks move the caret once they have the focus. Both follow the keys.
	if el.node.IsEditor() || erase || el.renderer != s.tab.top {
		if _, err := el.renderer.nextFrame(turn); err != nil {
			return err
		}
		if err := focus(turn, el, true); err != nil {
			return err
		}
	}
	if el.node.IsEditor() {
		if err := strike(turn, turn.Prepare, s.tab.top, selectAll); err != nil {
			return err
		}
	}
	if !erase && !el.node.IsEditor() {
		return nil
	}
	// In an empty field of tags, Backspace would delete the last of those.
	old, err := query[bool](turn, el, "hasText")
	if err != nil || !old {
		return err
	}
	return strike(turn, turn.Change, s.tab.top, backspace)
}
