package record

import (
	"cmp"
	"encoding/json"
	"fmt"
	"image"
	"iter"
	"slices"
	"strings"

	"reins/agent/export"
	"reins/tools"
	"reins/tools/desktop"
	"reins/tools/locate"
)

const roleParagraph = "paragraph"

// arguments are those of the tools that a recording uses, but for the place.
type arguments struct {
	Command string   `json:"command,omitempty"`
	Args    []string `json:"args,omitempty"`
	Cwd     string   `json:"cwd,omitempty"`
	Text    *string  `json:"text,omitempty"`
	Button  string   `json:"button,omitempty"`
	Count   int      `json:"count,omitempty"`
	DX      int      `json:"dx,omitempty"`
	DY      int      `json:"dy,omitempty"`
	Keys    string   `json:"keys,omitempty"`
	Repeat  int      `json:"repeat,omitempty"`
}

func (a arguments) json() json.RawMessage {
	data, _ := json.Marshal(a) // plain data cannot fail
	return data
}

// action is one step of the script, before its anchor and its check are found.
type action struct {
	tool   string
	args   arguments
	points []image.Point
	window desktop.Window
	field  desktop.Element
	// first and last are the indexes of its events, and next is that of what the person did next.
	first, last, next int
	// text is what a type or a fill step enters.
	text    string
	secrecy secrecy
	// copied says that the clipboard holds what a step has put there.
	copied bool
	notes  []string
}

func (a action) entersText() bool { return a.tool == "type" || a.tool == "fill" }

// actions returns the steps of the chore, and warnings about what was left out.
func (t *timeline) actions(locked bool) (actions []action, warnings []string) {
	gestures, warnings := t.chore(locked)
	var earlierField string
	for i, g := range gestures {
		if g.kind != typing {
			a := t.actionOf(g)
			if len(g.points) > 0 && t.missedTarget(g, gestures[:i]) {
				a.notes = append(a.notes, "this came before reins had seen what it was aimed at, so check its target")
			}
			actions = append(actions, a)
			continue
		}
		entry := t.typistOf(g, gestures[i+1:], earlierField).entry()
		earlierField = cmp.Or(entry.field.Ref, earlierField)
		typed := t.actionsOfEntry(g, entry)
		// A fill finds its field by itself.
		if n := len(actions); n > 0 && len(typed) > 0 && typed[0].tool == "fill" && t.onlyEnters(actions[n-1], typed[0]) {
			actions = actions[:n-1]
		}
		actions = append(actions, typed...)
	}
	// Keys that showed nowhere may have been the first for the lock screen.
	if n := len(actions); locked && n > 0 && actions[n-1].secrecy == unsure {
		actions = actions[:n-1]
	}
	return actions, warnings
}

func (t *timeline) typistOf(g gesture, later []gesture, earlierField string) typist {
	end := len(t.events)
	if at := slices.IndexFunc(later, func(l gesture) bool { return l.kind == typing }); at >= 0 {
		end = later[at].last + 1
	}
	worker := typist{timeline: t, gesture: g, readings: t.readingsFrom(g.window.ID, g.first, end), earlierField: earlierField}
	if len(later) > 0 && later[0].first == g.next {
		worker.leftBy = later[0]
	}
	return worker
}

// overOne returns 0 for the default of a count.
func overOne(count int) int {
	if count == 1 {
		return 0
	}
	return count
}

var buttonNames = map[desktop.Button]string{desktop.Middle: "middle", desktop.Right: "right"}

func (t *timeline) actionOf(g gesture) action {
	a := action{points: g.points, window: g.window, first: g.first, last: g.last, next: g.next, copied: g.copied, notes: g.notes}
	held := format(heldKeys(g.held))
	switch g.kind {
	case clicking:
		a.tool, a.args = "click", arguments{Button: buttonNames[g.button], Count: overOne(g.count), Keys: held}
	case hovering:
		a.tool = "move"
	case dragging:
		a.tool, a.args = "drag", arguments{Button: buttonNames[g.button], Keys: held}
	case scrolling:
		a.tool, a.args = "scroll", arguments{DX: g.notches.X, DY: g.notches.Y, Keys: held}
	case launching:
		origin := g.started.origin
		a.tool, a.args = "launch", arguments{Command: origin.Command[0], Args: origin.Command[1:]}
		if slices.ContainsFunc(origin.Command, isRelativePath) && len(origin.Command) > 1 || strings.HasPrefix(origin.Command[0], ".") {
			a.args.Cwd = origin.Dir
		}
	default:
		a.tool, a.args = "key", arguments{Keys: g.chord, Repeat: overOne(g.count)}
	}
	return a
}

func isRelativePath(word string) bool {
	return strings.ContainsAny(word, "./") && !strings.HasPrefix(word, "/") && !strings.HasPrefix(word, "-") && !strings.Contains(word, "://")
}

func (t *timeline) actionsOfEntry(g gesture, e entry) (actions []action) {
	for _, p := range e.pieces {
		a := action{tool: "type", window: g.window, field: e.field, first: p.first, last: p.last, text: p.text, secrecy: e.secrecy}
		inMenu := len(t.lookBefore(p.first).Popups) > 0 && len([]rune(p.text)) == 1
		switch {
		case e.fills && t.hasElement(g, e.field):
			a.tool = "fill"
		case e.fills && e.secrecy == plain:
			actions = append(actions, action{tool: "key", args: arguments{Keys: selectAll}, window: g.window, field: e.field, first: p.first, last: p.first})
			if p.text == "" {
				a.tool, a.args = "key", arguments{Keys: "backspace"}
			}
		case p.text == "" && e.secrecy != password:
			a.tool, a.args, a.secrecy = "key", arguments{Keys: p.chord}, plain
		case e.field.Ref == "" && e.secrecy == plain && p.first == p.last && (p.text == " " || inMenu):
			// This presses a button, or chooses from a menu.
			a.tool, a.args, a.text = "key", arguments{Keys: chordOf(t.events[p.first].Tapped)}, ""
		}
		if n := len(actions); n > 0 && a.tool == "key" && actions[n-1].args.Keys == a.args.Keys {
			actions[n-1].args.Repeat, actions[n-1].last = max(1, actions[n-1].args.Repeat)+1, a.last
			continue
		}
		actions = append(actions, a)
	}
	for i := range actions {
		actions[i].next = g.next
		if i+1 < len(actions) {
			actions[i].next = actions[i+1].first
		}
	}
	if e.note != "" && len(actions) > 0 {
		actions[0].notes = []string{e.note}
	}
	return actions
}

func isElement(ref string) func(desktop.Element) bool {
	return func(e desktop.Element) bool { return e.Ref == ref }
}

// listed returns an element as the window's tree had it before an event. A reading has no bounds.
func (t *timeline) listed(window desktop.WindowID, index int, ref string) (desktop.Element, bool) {
	tree, _ := t.treeBefore(index, window, isElement(ref))
	at := slices.IndexFunc(tree.Elements, isElement(ref))
	if at < 0 {
		return desktop.Element{}, false
	}
	return tree.Elements[at], true
}

func (t *timeline) hasElement(g gesture, field desktop.Element) bool {
	_, found := t.listed(g.window.ID, g.first, field.Ref)
	return found
}

// onlyEnters reports whether an action is a plain click in the field that the next one fills.
func (t *timeline) onlyEnters(click, fill action) bool {
	if click.tool != "click" || click.args.Button != "" || click.window.ID != fill.window.ID {
		return false
	}
	field, found := t.listed(click.window.ID, click.first, fill.field.Ref)
	_, inMenu := t.lookAt(click.first).popupAt(click.points[0])
	return found && !inMenu && click.points[0].In(field.Bounds)
}

// withScenes yields each action as package export takes it. The scenes are made one by one, as each holds a whole screen.
func (t *timeline) withScenes(actions []action) iter.Seq2[action, export.Action] {
	return func(yield func(action, export.Action) bool) {
		for _, a := range actions {
			// A cell's editor opens only with the first key, so a script could not find it beforehand.
			field := a.field
			if field.Role == roleParagraph {
				field = desktop.Element{}
			}
			var wanted func(desktop.Element) bool
			switch {
			case len(a.points) > 0:
				wanted = func(e desktop.Element) bool {
					return a.points[0].In(e.Bounds) && !desktop.IsLayout(e.Role) && e.Bounds.Dx()*e.Bounds.Dy() <= largestControl
				}
			case field.Ref != "":
				wanted = isElement(field.Ref)
			}
			end := t.lookBefore(a.next).when
			full := export.Action{
				Tool: a.tool, Args: a.args.json(), Points: a.points, Window: a.window,
				Before: t.sceneBefore(a.first, a.window.ID, a.points, wanted), Waited: max(0, end.Sub(t.events[a.last].when)),
			}
			if a.tool == "launch" {
				full.Before = t.sceneOf(t.lookBefore(a.first), nil)
			}
			if at := slices.IndexFunc(full.Before.Trees[a.window.ID].Elements, isElement(field.Ref)); at >= 0 && field.Ref != "" {
				full.Field = full.Before.Trees[a.window.ID].Elements[at]
			}
			if a.entersText() {
				full.Args = arguments{Text: &a.text}.json()
			}
			// A fast person does not wait to see what a step brings about, so the script cannot either.
			if t.lookBefore(a.next).from > a.last || a.tool == "launch" {
				full.After = t.sceneAfter(a)
			}
			if _, seen := full.Before.Window(a.window.ID); !seen && a.window.ID != desktop.NoWindow {
				full.Before.Windows = slices.Concat([]desktop.Window{a.window}, full.Before.Windows)
			}
			if !yield(a, full) {
				return
			}
		}
	}
}

// pasteNote warns of a click that pastes what no step has copied.
func (a action) pasteNote(scene *locate.Scene) []string {
	if a.tool != "click" {
		return nil
	}
	switch control := scene.ControlAt(a.points[0]); {
	case a.args.Button == "middle" && control.Editable:
		return []string{"this pastes whatever text is selected when the script runs"}
	case !a.copied && strings.HasPrefix(control.Name, "Paste"):
		return []string{foreignPaste}
	}
	return nil
}

// describe says in a line what an action does. It leaves out the text, which the review lists apart.
func (a action) describe(scene *locate.Scene) string {
	var line string
	switch a.tool {
	case "launch":
		return "Launch " + strings.Join(append([]string{a.args.Command}, a.args.Args...), " ")
	case "key":
		line = "Press " + a.args.Keys
		if a.args.Repeat > 1 {
			line += fmt.Sprintf(" %d times", a.args.Repeat)
		}
	case "click":
		verb := cmp.Or(map[int]string{2: "Double-click", 3: "Triple-click"}[a.args.Count], map[string]string{"right": "Right-click", "middle": "Middle-click"}[a.args.Button], "Click")
		line = strings.TrimSpace(verb + " " + nameOf(scene.ControlAt(a.points[0])))
	case "drag":
		line = strings.TrimSpace("Drag " + nameOf(scene.ControlAt(a.points[0])))
	case "move":
		line = strings.TrimSpace("Point at " + nameOf(scene.ControlAt(a.points[0])))
	case "scroll":
		line = "Scroll"
	default:
		return a.where()
	}
	if len(a.points) > 0 && a.args.Keys != "" {
		line += " with " + a.args.Keys
	}
	if a.window.Title == "" {
		return line
	}
	return line + " in " + tools.Quote(a.window.Title)
}

// where names the place to which a text went.
func (a action) where() string {
	window := "the desktop"
	if a.window.Title != "" {
		window = tools.Quote(a.window.Title)
	}
	if a.field.Name == "" {
		return window
	}
	return nameOf(a.field) + " in " + window
}

func nameOf(e desktop.Element) string {
	switch {
	case e.Role == "":
		return ""
	case e.Name == "":
		return "a " + e.Role
	}
	return "the " + e.Role + " " + tools.Quote(e.Name)
}
