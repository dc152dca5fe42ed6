package computer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"reins/control"
	"reins/hitl"
	"reins/tools"
	"reins/tools/locate"
	"reins/tools/screentext"
)

type read struct {
	Window  string            `json:"window,omitempty" jsonschema:"its title or application; the default is the active one"`
	Element *tools.ElementRef `json:"element,omitempty"`
	Region  []int             `json:"region,omitempty" jsonschema:"[x, y, width, height]"`
	Offset  int               `json:"offset,omitempty"`
}

func readTool() tools.Tool {
	return tools.Define[read]("read", hitl.Screen, "Read the text of a window, element or region: a whole document, page, sheet or terminal. Cheaper than a screenshot.")
}

func (r read) anchor() locate.Anchor { return locate.Anchor{Element: r.Element, Window: r.Window} }

func (r read) Check(view tools.View) error {
	switch {
	case r.Offset < 0:
		return errors.New("offset must not be negative")
	case r.Region != nil && r.Element != nil:
		return errors.New("give element or region, but not both")
	case r.Region != nil:
		return cmp.Or(screenshot{Region: r.Region}.Check(view), r.anchor().Check())
	}
	return r.anchor().Check()
}

func (r read) Describe() string {
	switch {
	case r.Region != nil:
		return fmt.Sprintf("Read %dx%d at %d,%d", r.Region[2], r.Region[3], r.Region[0], r.Region[1])
	case r.anchor().IsSet():
		return "Read " + r.anchor().Describe()
	}
	return "Read the active window"
}

func (read) HasValue() bool { return true }

func (r read) Run(ctx context.Context, env *tools.Env) (tools.Result, error) {
	if _, err := env.Seat.Settle(ctx); err != nil {
		return tools.Result{}, err
	}
	text, err := r.text(ctx, env)
	if err != nil {
		return tools.Result{}, err
	}
	env.Seat.Observed()
	result := tools.Paged(text.Text, r.Offset)
	if end := r.Offset + tools.MaxText; text.More && end < len(text.Text) {
		// Reading ended early, so the length of the whole is not known.
		end = tools.RuneStart(text.Text, end)
		result.Text = text.Text[tools.RuneStart(text.Text, r.Offset):end] + fmt.Sprintf("\n[Cut at byte %d. Call again with offset %[1]d for more.]", end)
	}
	lines := []string{cmp.Or(result.Text, "[It shows no text.]")}
	for _, note := range text.Notes {
		lines = append(lines, "["+note+"]")
	}
	result.Text = strings.Join(lines, "\n")
	result.Value.Flaw = cmp.Or(result.Value.Flaw, text.Missing())
	return result, nil
}

func (r read) text(ctx context.Context, env *tools.Env) (screentext.Text, error) {
	if r.Region != nil {
		area := env.View.AreaToScreen(screenshot{Region: r.Region}.region())
		return screentext.InRegion(ctx, env, area, r.Window)
	}
	var match locate.Match
	var err error
	if r.anchor().IsSet() {
		control.ExtendClocks(ctx, anchorWait)
		match, err = locate.Await(ctx, env, r.anchor(), anchorWait, locate.ToRead)
	} else {
		match.Window, err = locate.ActiveWindow(env)
	}
	if err != nil {
		return screentext.Text{}, err
	}
	return screentext.Of(ctx, env, match, r.Offset)
}
