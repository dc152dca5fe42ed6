package browser

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/runtime"

	"reins/control"
	"reins/tools"
	"reins/tools/browser/outline"
	"reins/tools/seat"
)

// strike presses a chord and lets it go, by one of the turn's ways through the gate.
func strike(turn *seat.Turn, gate func(func()) error, r *renderer, keys chord) (err error) {
	held := 0
	for held < len(keys) && err == nil {
		err = dispatch(turn, gate, r, input.DispatchKeyEvent, keys[held].down())
		held++
	}
	for _, key := range slices.Backward(keys[:held]) {
		err = cmp.Or(err, letGo(turn, r, input.DispatchKeyEvent, key.up()))
	}
	return err
}

// focus waits for an element to take the keyboard. With replace, it must be a field that can be written to.
func focus(turn *seat.Turn, el *element, replace bool) error {
	return poll(turn, readyWait, pagePoll, func() error {
		_, err := through[struct{}](turn, turn.Prepare, el, "focus", replace)
		return err
	})
}

// chords returns what a key call presses: its chord, or one for each character of its text.
func (b browse) chords() (chords []chord, err error) {
	if b.Keys != "" {
		keys, err := parseChord(b.Keys)
		return []chord{keys}, err
	}
	typed, err := tools.Typeable(b.text())
	if len(typed) > maxPresses || slices.Contains(typed, '\t') {
		return nil, fmt.Errorf("key types up to %d characters, and no tab: use fill", maxPresses)
	}
	for _, r := range typed {
		if r == '\n' {
			chords = append(chords, enter)
		} else {
			chords = append(chords, chord{strokeOf(r)})
		}
	}
	return chords, err
}

// key presses keys on an element, which is the focused one unless the call names another.
func (s *step) key(ctx context.Context, el *element, b browse) error {
	chords, _ := b.chords()
	for round := range max(1, b.Count) {
		// A key may move the focus on.
		err := s.pressKeys(ctx, el, chords, round == 0 && b.target().given())
		if round > 0 && errors.Is(err, errGone) {
			return problem(fmt.Sprintf("went away after %d presses", round))
		}
		if err != nil {
			return err
		}
		control.ResetClocks(ctx)
	}
	return nil
}

// pressKeys shows the ring first if one of the chords may activate the element.
func (s *step) pressKeys(ctx context.Context, el *element, chords []chord, takeFocus bool) error {
	return s.input.Do(ctx, func(turn *seat.Turn) error {
		if takeFocus {
			if err := focus(turn, el, false); err != nil {
				return err
			}
		}
		send := func() error {
			for _, keys := range chords {
				if err := s.tab.dialogs.asking(); err != nil {
					return err
				}
				if err := reacted(strike(turn, turn.Activate, s.tab.top, keys)); err != nil {
					return err
				}
			}
			return nil
		}
		if !slices.ContainsFunc(chords, chord.activates) {
			return send()
		}
		hadFocus, err := query[bool](turn, el, "hasFocus")
		if err != nil {
			return err
		}
		return s.ringAt(turn, el, func() error {
			hasFocus, err := query[bool](turn, el, "hasFocus")
			if err != nil {
				return err
			}
			if hadFocus && !hasFocus {
				return problem("lost the keyboard while the ring showed, so no key was pressed")
			}
			return send()
		})
	})
}

const activeElement = `function () {
	let active = this.activeElement ?? this.documentElement;
	while (active.shadowRoot?.activeElement) active = active.shadowRoot.activeElement;
	return active;
}`

// focused returns the node that has the keyboard or, if that does not show, the document that it is in.
func (s *step) focused(ctx context.Context, page *outline.Page) (*outline.Node, error) {
	for root := page.Root; ; {
		document, err := s.tab.element(ctx, root)
		if err != nil {
			return nil, notYetIfGone(err)
		}
		active, err := ask(ctx, document.renderer, runtime.CallFunctionOn, runtime.CallFunctionOnParams{FunctionDeclaration: activeElement, ObjectID: document.object})
		if err != nil {
			return nil, notYetIfGone(err)
		}
		described, err := ask(ctx, document.renderer, dom.DescribeNode, dom.DescribeNodeParams{ObjectID: active.Result.ObjectID})
		if err != nil {
			return nil, notYetIfGone(err)
		}
		n := page.ByKey(outline.Key{Source: root.Key.Source, ID: int64(described.Node.BackendNodeID)})
		switch {
		case n == nil || n.Tag == "body" && !n.IsEditor():
			return root, nil
		case len(n.Children) == 0 || n.Children[0].Document == n.Document:
			return n, nil
		}
		root = n.Children[0]
	}
}

func notYetIfGone(err error) error {
	if errors.Is(goneIfRefused(err), errGone) {
		return notYet{errors.New("the page keeps loading anew")}
	}
	return err
}
