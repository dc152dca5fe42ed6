package computer

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"reins/hitl"
	"reins/tools"
	"reins/tools/desktop"
	"reins/tools/locate"
)

// maxElements keeps the list within a small model's context.
const maxElements = 200

type elements struct {
	Window string `json:"window,omitempty" jsonschema:"only this window, by its title or application"`
}

func elementsTool() tools.Tool {
	return tools.Define[elements]("elements", hitl.Screen, "List the windows in view, with their controls and text numbered.")
}

func (elements) Check(tools.View) error { return nil }

func (elements) Describe() string { return "List the elements" }

func (e elements) Run(ctx context.Context, env *tools.Env) (tools.Result, error) {
	if _, err := env.Seat.Settle(ctx); err != nil {
		return tools.Result{}, err
	}
	env.Seat.Observed()
	env.Listing.Store(nil)
	wanted, all, err := locate.WindowsInView(env, e.Window)
	if err != nil || len(wanted) == 0 {
		return tools.Result{Text: "No window is in view."}, err
	}
	focus, err := env.Seat.Desktop().Focused()
	if err != nil {
		return tools.Result{}, err
	}
	var lines []string
	var listing tools.Listing
	for i, tree := range locate.ReadTrees(ctx, env, wanted, all, e.Window != "") {
		lines = append(lines, describeWindow(tree.Window, env.View, focus))
		if tree.Err != nil && i == 0 && !errors.Is(tree.Err, desktop.ErrNoTree) {
			return tools.Result{}, tree.Failure()
		} else if tree.Err != nil {
			lines = append(lines, "Its elements cannot be listed: "+tree.Err.Error()+".")
		}
		shown := tree.Elements[:min(len(tree.Elements), maxElements-len(listing))]
		for _, element := range shown {
			listing = append(listing, element)
			lines = append(lines, describeElement(len(listing), element.Element, env.View))
		}
		if tree.Partial || len(shown) < len(tree.Elements) {
			lines = append(lines, "It has more, which are not listed.")
		}
	}
	env.Listing.Store(&listing)
	return tools.Result{Text: tools.Cap(strings.Join(lines, "\n"))}, nil
}

func describeElement(number int, e desktop.Element, view tools.View) string {
	line := fmt.Sprintf("[%d] %s %q", number, tools.Shorten(e.Role, 40), tools.Shorten(e.Name, 120))
	if e.Value != "" {
		line += fmt.Sprintf(" = %q", e.Value)
	}
	at, size := view.FromScreen(locate.Center(e.Bounds)), view.SpanFromScreen(e.Bounds.Size())
	line += fmt.Sprintf(" at %d,%d, %dx%d", at.X, at.Y, size.X, size.Y)
	for i, holds := range []bool{e.Focused, e.Checked, e.Disabled} {
		if holds {
			line += []string{", focused", ", checked", ", disabled"}[i]
		}
	}
	return line
}
