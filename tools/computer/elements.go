package computer

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"reins/hitl"
	"reins/tools"
	"reins/tools/desktop"
	"reins/tools/locate"
)

// These keep the list within a small model's context.
const (
	maxElements  = 200
	maxListBytes = 16 << 10
)

type elements struct {
	Window string `json:"window,omitempty" jsonschema:"only this window, by its title or application"`
	Query  string `json:"query,omitempty" jsonschema:"only those whose name or value has this"`
}

func elementsTool() tools.Tool {
	return tools.Define[elements]("elements", hitl.Screen, "List the windows in view, with their controls and text numbered.")
}

func (elements) Check(tools.View) error { return nil }

func (e elements) Describe() string {
	if e.Query != "" {
		return "List the elements that have " + tools.Quote(e.Query)
	}
	return "List the elements"
}

func (e elements) Run(ctx context.Context, env *tools.Env) (tools.Result, error) {
	if _, err := env.Seat.Settle(ctx); err != nil {
		return tools.Result{}, err
	}
	env.Seat.Observed()
	env.Listing.Store(nil)
	survey, err := locate.SurveyOf(env, e.Window)
	if err != nil || len(survey.Wanted) == 0 {
		return tools.Result{Text: "No window is in view."}, err
	}
	focus, err := env.Seat.Desktop().Focused()
	if err != nil {
		return tools.Result{}, err
	}
	list := elementList{view: env.View}
	for i, tree := range survey.Trees(ctx, env) {
		if tree.Err != nil && i == 0 && !errors.Is(tree.Err, desktop.ErrNoTree) {
			return tools.Result{}, tree.Failure()
		}
		list.heading = describeWindow(tree.Window, env.View, focus)
		if e.Query == "" {
			list.sayHeading()
		}
		e.addWindow(ctx, env, tree, &list)
	}
	if e.Query != "" && len(list.listing) == 0 {
		list.heading = ""
		list.say("No element in view has that text.")
	}
	env.Listing.Store(&list.listing)
	return tools.Result{Text: tools.Cap(strings.TrimSuffix(list.text.String(), "\n"))}, context.Cause(ctx)
}

func (e elements) addWindow(ctx context.Context, env *tools.Env, tree locate.WindowTree, list *elementList) {
	if tree.Err != nil {
		list.say("Its elements cannot be listed: " + tree.Err.Error() + ". Use read and label.")
		return
	}
	leftOut := list.add(e.wanted(tree.Listed()))
	labels, err := tree.Labels(ctx, env)
	if err != nil {
		list.say("What its canvas shows cannot be listed: " + err.Error() + ".")
	}
	if labels = e.wanted(labels); len(labels) > 0 {
		list.say("Recognized in its pixels by tesseract:")
		leftOut += list.add(labels)
	}
	if leftOut > 0 {
		list.say(fmt.Sprintf("[Cut: %d more are not listed. A query finds them.]", leftOut))
	}
	if tree.Partial {
		list.say("[Cut: it has too many elements to read them all.]")
	}
}

// wanted leaves those that the query asks for. With none, it drops what only takes up room.
func (e elements) wanted(all []tools.Listed) []tools.Listed {
	fold := func(text string) string { return strings.ToLower(strings.Join(strings.Fields(text), " ")) }
	query := fold(e.Query)
	return slices.DeleteFunc(all, func(element tools.Listed) bool {
		if query != "" {
			return !strings.Contains(fold(element.Name), query) && !strings.Contains(fold(element.Value), query)
		}
		isBlank := element.Editable && element.Value == "" && (element.Role == desktop.RoleCell || element.Role == "paragraph")
		return desktop.IsLayout(element.Role) || isBlank && !element.Focused
	})
}

// elementList is the text of a list, and the elements that its numbers stand for.
type elementList struct {
	view    tools.View
	text    strings.Builder
	listing tools.Listing
	// heading names the window, and is said before the first line about it.
	heading string
}

func (l *elementList) sayHeading() {
	if l.heading != "" {
		l.text.WriteString(l.heading + "\n")
	}
	l.heading = ""
}

func (l *elementList) say(line string) {
	l.sayHeading()
	l.text.WriteString(line + "\n")
}

// add lists as many elements as there is room for, and returns how many are left out.
func (l *elementList) add(elements []tools.Listed) int {
	for i, element := range elements {
		if len(l.listing) == maxElements || l.text.Len() > maxListBytes {
			return len(elements) - i
		}
		l.listing = append(l.listing, element)
		l.say(describeElement(len(l.listing), element.Element, l.view))
	}
	return 0
}

func describeElement(number int, e desktop.Element, view tools.View) string {
	line := fmt.Sprintf("[%d] %s %q", number, tools.Shorten(e.Role, 40), tools.Shorten(e.Name, 120))
	if e.Value != "" {
		line += fmt.Sprintf(" = %q", e.Value)
	}
	at, size := view.FromScreen(locate.Center(e.Bounds)), view.SpanFromScreen(e.Bounds.Size())
	line += fmt.Sprintf(" at %d,%d, %dx%d", at.X, at.Y, size.X, size.Y)
	for i, holds := range []bool{e.Focused, e.Checked, e.Selected, e.Disabled} {
		if holds {
			line += []string{", focused", ", checked", ", selected", ", disabled"}[i]
		}
	}
	return line
}
