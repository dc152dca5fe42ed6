package browser

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"reins/tools"
)

// nameWait is how long an element that is given by its name is waited for.
const nameWait = 10 * time.Second

func (b browse) element() string {
	if b.Name != "" {
		return tools.Quote(b.Name)
	}
	return fmt.Sprint("element ", b.Ref)
}

// Aim finds out whether the element takes a password, and what a later run could know it by.
func (b browse) Aim(ctx context.Context, env *tools.Env) (aim tools.Aim, err error) {
	if !b.is("click", "fill") {
		return aim, nil
	}
	if b.is("fill") {
		aim.Secrets, aim.Unsure = []string{strings.TrimSuffix(*b.Text, "\n")}, true
	}
	c := browsers.Of(env.Resources)
	c.callMu.Lock()
	defer c.callMu.Unlock()
	if len(c.tabs) == 0 {
		return aim, errors.New("no page is open: navigate first")
	}
	tab, cancel := tabContext(ctx, c.tabs[c.current].ctx)
	defer cancel()
	if b.Name != "" {
		b.Ref, err = b.awaitNamed(tab)
		if err != nil {
			return aim, cmp.Or(context.Cause(ctx), err)
		}
	}
	aim.PageElement = b.Ref
	known, err := callPage[struct {
		Name     string
		Password bool
	}](tab, "identify(%d)", b.Ref)
	if err != nil {
		return aim, cmp.Or(context.Cause(ctx), err)
	}
	aim.Unsure = false
	if !known.Password {
		aim.Secrets = nil
	}
	b.Name = known.Name
	if b.Name != "" {
		b.Ref = 0
	}
	aim.Replay = func() tools.Replay { return tools.NewReplay("", b, "") }
	return aim, nil
}

func (b browse) awaitNamed(tab context.Context) (int, error) {
	name, _ := json.Marshal(b.Name) // a string cannot fail
	var numbers []int
	err := poll(tab, nameWait, func(late bool) bool {
		// An error means that one document is taking another's place.
		numbers, _ = callPage[[]int](tab, "named(%s)", name)
		return len(numbers) == 1 || late
	})
	if err != nil {
		return 0, err
	}
	if len(numbers) != 1 {
		return 0, fmt.Errorf("%s %w after %s: the page has %d of that name", b.element(), tools.ErrGone, nameWait, len(numbers))
	}
	return numbers[0], nil
}
