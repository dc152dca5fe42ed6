package locate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"reins/tools"
	"reins/tools/desktop"
)

// FocusedIn returns the element of a window that has the keyboard, or zero. A document
// may go on claiming it while a field above it has it, so the first field wins.
func (s *Scene) FocusedIn(window desktop.Window) desktop.Element {
	claims := keep(s.Trees[window.ID].Elements, func(e desktop.Element) bool { return e.Focused })
	if at := slices.IndexFunc(claims, isField); at >= 0 {
		return claims[at]
	}
	if len(claims) == 0 {
		return desktop.Element{}
	}
	return claims[len(claims)-1]
}

func isField(e desktop.Element) bool {
	return mayTakeText(e) && !isPage(e) && e.Role != desktop.RoleCell
}

// NeedsNeighbours reports whether Into needs the window's tree for an element.
func NeedsNeighbours(focused desktop.Element) bool {
	return isField(focused) && lastingName(focused) == ""
}

// Into returns how a later run knows that its keys go to the same field. It is nil for what takes no text.
func (s *Scene) Into(window desktop.Window, focused desktop.Element) *tools.ElementName {
	switch {
	case isField(focused):
		name := s.ElementName(window, focused)
		if name.Nth > 0 && s.Trees[window.ID].Partial {
			return &tools.ElementName{Role: name.Role, Name: name.Name} // its number was counted in a list with gaps
		}
		return &name
	case mayTakeText(focused) || focused.Role == desktop.RoleTerminal:
		// Which cell or paragraph it is depends on the data.
		return &tools.ElementName{Role: focused.Role}
	}
	return nil
}

// AwaitKeyboard waits until keys would go to the named window, and there to the named field. Either may be left out.
func AwaitKeyboard(ctx context.Context, env *tools.Env, name string, field *tools.ElementName, limit time.Duration) (desktop.Window, error) {
	match, err := Poll(ctx, limit, func(ctx context.Context) (Match, error) {
		window, err := env.Seat.IntendedWindow(ctx, nil)
		if err != nil {
			return Match{}, err
		}
		if window.ID == desktop.NoWindow {
			return Match{}, NotFound{Hint: "no window has it"}
		}
		if _, other := matchWindows([]desktop.Window{window}, name); other != nil {
			return Match{}, NotFound{Hint: "it is in " + tools.Quote(NameOfWindow(window).String())}
		}
		if field != nil {
			err = checkFocus(ctx, env, window, *field)
		}
		return Match{Window: window}, err
	})
	if !errors.As(err, new(NotFound)) {
		return match.Window, err
	}
	if ctx.Err() != nil {
		return match.Window, context.Cause(ctx)
	}
	wanted := Anchor{Window: name}
	if field != nil {
		wanted.Element = &tools.ElementRef{ElementName: *field}
	}
	return match.Window, fmt.Errorf("%s %w with the keyboard after %s: %s", wanted.Describe(), tools.ErrGone, limit, err.Error())
}

func checkFocus(ctx context.Context, env *tools.Env, window desktop.Window, want tools.ElementName) error {
	focused, err := desktop.FocusedElement(ctx, env.Access, window)
	if err != nil {
		return NotFound{Hint: unreadable(window, err).Error()}
	}
	// A cell's editor is a paragraph, which takes the focus from the cell at the first key.
	inSheet := []string{desktop.RoleCell, "paragraph"}
	if want == (tools.ElementName{Role: want.Role}) && slices.Contains(inSheet, want.Role) && slices.Contains(inSheet, focused.Role) {
		return nil
	}
	all := []tools.Listed{{Element: focused, Window: window}}
	isFocused := func(e tools.Listed) bool { return e.Ref == focused.Ref }
	// A field's name may come from what it is wrapped in, which only the whole tree tells.
	if want.Near != "" || want.Nth > 0 || focused.Name == "" && want.Name != "" {
		all = Survey{IncludeCovered: true}.tree(ctx, env, window).Listed()
	}
	hits := matchElements(all, want, ToAct)
	if at := slices.IndexFunc(hits, isFocused); at < 0 || want.Nth > 0 && at != want.Nth-1 {
		other := tools.ElementRef{ElementName: tools.ElementName{Role: focused.Role, Name: tools.Shorten(focused.Name, longestLabel)}}
		return NotFound{Hint: "it is on " + other.String()}
	}
	return nil
}
