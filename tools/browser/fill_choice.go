package browser

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/chromedp/cdproto/input"

	"reins/tools/browser/outline"
	"reins/tools/seat"
)

// fillBySetting is for a list, a date and the like, whose pop-ups belong to the browser and not to the page.
func (s *step) fillBySetting(ctx context.Context, el *element, text string) (check, error) {
	var want string
	err := s.input.Do(ctx, func(turn *seat.Turn) error {
		// An earlier field may have sent for this one's options.
		err := poll(turn, readyWait, pagePoll, func() (err error) {
			want, err = query[string](turn, el, "wouldHold", text)
			return err
		})
		if err != nil {
			return err
		}
		_, err = through[struct{}](turn, turn.Change, el, "set", text)
		return reacted(err)
	})
	if refusal, ok := errors.AsType[problem](err); ok {
		held, _ := query[string](ctx, el, "holds") // the refusal matters more
		return nil, refusal + problem("; it still holds "+quote(held))
	}
	if err != nil {
		return nil, err
	}
	return s.holds(el, func(got string) bool { return got == want }).await(ctx)
}

var (
	tickWords   = strings.Fields("true yes on checked 1 x")
	untickWords = append(strings.Fields("false no off unchecked 0"), "")
)

// fillBox clicks a check box, a switch or a radio button unless it is as wanted. A radio button also takes the name of another of its group.
func (s *step) fillBox(ctx context.Context, el *element, text string) (check, error) {
	word := strings.ToLower(strings.TrimSpace(text))
	tick := slices.Contains(tickWords, word)
	isRadio := strings.HasSuffix(el.node.Role, "radio")
	// "Yes" and "No" are the names of many a radio button.
	if isRadio && word != "true" && word != "false" {
		other, err := s.radioNamed(ctx, el, text)
		if err != nil {
			return nil, err
		}
		if other != nil {
			el, tick = other, true
		}
	}
	if !tick && !slices.Contains(untickWords, word) {
		return nil, problem("takes true or false or, if it is a radio button, the name of one in its group")
	}
	var isRight check = func(ctx context.Context) error {
		checked, err := query[bool](ctx, el, "checked")
		switch {
		case err != nil || checked == tick:
			return err
		case checked:
			return notYet{problem("is now checked")}
		}
		return notYet{problem("is now not checked")}
	}
	if err := isRight(ctx); !errors.As(err, new(notYet)) {
		return isRight, err
	}
	if isRadio && !tick {
		return nil, problem("is a radio button, which is cleared only by choosing another")
	}
	if err := s.click(ctx, el, input.MouseButtonLeft, 1); err != nil {
		return nil, err
	}
	return isRight.await(ctx)
}

// radioNamed returns nil if no one button of the element's group has the name.
func (s *step) radioNamed(ctx context.Context, el *element, name string) (*element, error) {
	page, err := s.capture(ctx)
	if err != nil {
		return nil, err
	}
	radio := page.ByKey(el.node.Key)
	if radio == nil {
		return nil, errGone
	}
	found := page.InGroup(radio, name)
	if len(found) != 1 {
		return nil, nil
	}
	return s.tab.element(ctx, found[0])
}

// fillByChoosing is for a list that a script draws: it opens that, and clicks the option.
func (s *step) fillByChoosing(ctx context.Context, el *element, text string) (check, error) {
	if el.node.Role != "listbox" && !el.node.Is("expanded") {
		if err := s.click(ctx, el, input.MouseButtonLeft, 1); err != nil {
			return nil, err
		}
	}
	var option *outline.Node
	err := poll(ctx, readyWait, capturePoll, func() error {
		page, err := s.capture(ctx)
		if err != nil {
			return err
		}
		found := page.Options(el.node.Key, text)
		if len(found) != 1 {
			return notYet{problem(fmt.Sprintf("is open, and has %d options of the name %s", len(found), quote(text)))}
		}
		option = found[0]
		return nil
	})
	if err != nil {
		return nil, err
	}
	return s.choose(ctx, el, option)
}

// takeSuggestion clicks the suggestion that is exactly what was typed into a combo box, as moving on to the next field could drop it.
// For any other field, or if there is none, it returns typed. A call's last field may be a search box, whose suggestions
// are the planner's to choose from, so there it does so only if the box stands in for a list.
func (s *step) takeSuggestion(ctx context.Context, el *element, text string, isLast bool, typed check) (check, error) {
	if el.node.Role != "combobox" || el.node.Tag != "input" || el.node.Has("readonly") || el.node.Has("list") || text == "" {
		return typed, nil
	}
	if err := s.settle(ctx); err != nil {
		return typed, reacted(err)
	}
	page, err := s.capture(ctx)
	if err != nil {
		return nil, err
	}
	found := page.Options(el.node.Key, text)
	if len(found) == 1 && found[0].Role == "option" && (!isLast || page.HidesListWith(found[0].Name)) {
		return s.choose(ctx, el, found[0])
	}
	if now := page.ByKey(el.node.Key); isLast && now != nil && now.Is("expanded") {
		s.chrome.notices.add("The text is only typed: no suggestion has been chosen.")
	}
	return typed, nil
}

// choose clicks an option of the list that belongs to a field.
func (s *step) choose(ctx context.Context, el *element, option *outline.Node) (check, error) {
	chosen, err := s.tab.element(ctx, option)
	if err == nil {
		err = s.click(ctx, chosen, input.MouseButtonLeft, 1)
	}
	if err != nil {
		return nil, err
	}
	var isRight check = func(ctx context.Context) error {
		page, err := s.capture(ctx)
		if err != nil || page.ShowsChoice(el.node.Key, option) {
			return err
		}
		return notYet{problem("does not show " + quote(option.Name) + ", though that was clicked")}
	}
	return isRight.await(ctx)
}

// fillByArrows is for a slider that a script draws. It presses an arrow key for as long as that brings the value nearer.
func (s *step) fillByArrows(ctx context.Context, el *element, text string) (check, error) {
	want, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err != nil {
		return nil, problem("takes a number")
	}
	distance := func(got string) float64 {
		now, _ := strconv.ParseFloat(got, 64) // one that tells no value is taken to be at 0
		return want - now
	}
	err = s.input.Do(ctx, func(turn *seat.Turn) error {
		if err := focus(turn, el, false); err != nil {
			return err
		}
		for presses, before := 0, math.Inf(1); presses < maxPresses; presses++ {
			got, err := query[string](turn, el, "holds")
			left := distance(got)
			if err != nil || left == 0 || math.Abs(left) >= before {
				return err
			}
			arrow := arrowUp
			if left < 0 {
				arrow = arrowDown
			}
			if err := strike(turn, turn.Change, s.tab.top, arrow); err != nil {
				return err
			}
			before = math.Abs(left)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return s.holds(el, func(got string) bool { return distance(got) == 0 }).await(ctx)
}
