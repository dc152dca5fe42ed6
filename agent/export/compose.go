package export

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"time"

	"reins/agent/planner/script"
	"reins/tools/locate"
)

const (
	// windowWait is how long a script waits for an application's window.
	windowWait = 30 * time.Second
	// longPause is a wait of the person's that may have been for the application, and so lengthens the check's limit.
	longPause = 5 * time.Second
)

// line is one step of the script that is written.
type line struct {
	tool string
	args json.RawMessage
	note string
	// template says that args has marks already.
	template bool
	// values, if not nil, are what gets a mark in this line, in the place of the script's parameters.
	values map[string]string
	// then holds the steps of an if or a repeat, and otherwise those of an else.
	then, otherwise []line
}

// composer puts between the steps what makes a replay right or stops it: waits for windows, checks, and conditions for optional dialogs.
type composer struct {
	data  data
	lines []line
	// checks are those of the last step. They come after any waits that follow it.
	checks []line
	// active names the window that is known to have the keyboard, or is "".
	active string
	// optional holds the dialogs that a run may not see.
	optional map[string]bool
}

// compose returns a whole script's lines. They end in a check, so that a dialog after the last action fails no step that a retry would send again.
func compose(steps []Step, d data) []line {
	c := composed(steps, d, "")
	if len(c.checks) == 0 && locate.IsRecorded(c.active) && steps[len(steps)-1].seen.Outcome != nil {
		c.checks = []line{{tool: script.Expect, args: object{}.with("window", c.active).json()}}
	}
	return append(c.lines, c.checks...)
}

// composed returns the composer that has had the steps. active is the window that has the keyboard before them, or "".
func composed(steps []Step, d data, active string) *composer {
	d.learn(steps)
	c := &composer{data: d, active: d.window(active), optional: map[string]bool{}}
	ends := map[int]int{}
	for i := 0; i < len(steps); i++ {
		if n := optionalAt(steps, i); n > 0 {
			c.optional[steps[i].seen.Window], ends[i] = true, i+n
			i += n - 1
		}
	}
	for i := 0; i < len(steps); i++ {
		if end, isOptional := ends[i]; isOptional {
			c.addOptional(steps[i:end])
			i = end - 1
		} else if !c.isForOptional(steps[i]) {
			c.add(steps[i])
		}
	}
	return c
}

// Unchecked returns the numbers, from 1, of the steps that may save or send something, and that have no check which could fail.
func Unchecked(steps []Step) (numbers []int) {
	d := newData(nil, nil)
	d.learn(steps)
	for i, step := range steps {
		c := &composer{data: d}
		c.addChecks(step, d.window(step.seen.Window))
		if len(c.checks) == 0 && (step.commits || i == len(steps)-1) {
			numbers = append(numbers, i+1)
		}
	}
	return numbers
}

var notAgain = regexp.MustCompile(`(?i)(not|n.t|never) (show|ask|tell|warn)|\b(ask|warn|show)\b.* (when|startup|start-up|again)\b`)

// optionalAt returns how many steps from one on deal with a dialog that need not come again, or 0. Such a dialog is one for a new
// user, one that was told not to come again, or one that came over its application unasked and was only dismissed.
func optionalAt(steps []Step, first int) int {
	window := steps[first].seen.Window
	name, _ := locate.ParseWindowName(window)
	if !name.Dialog || first > 0 && steps[first-1].seen.Window == window && !steps[first-1].outcome().Closed {
		return 0
	}
	n := 1 + slices.IndexFunc(steps[first:], func(s Step) bool { return s.seen.Window != window || s.outcome().Closed })
	if n == 0 || steps[first+n-1].seen.Window != window {
		return 0
	}
	inside := steps[first : first+n]
	types := slices.ContainsFunc(inside, func(s Step) bool { return s.Tool == "type" || s.Tool == "fill" })
	turnsOff := slices.ContainsFunc(inside, func(s Step) bool { return s.outcome().Control != nil && notAgain.MatchString(s.outcome().Control.Name) })
	unasked := steps[first].outcome().Owned && cameWithApplication(steps[:first], window)
	if name.IsFirstRun() || !types && (turnsOff || unasked) {
		return n
	}
	return 0
}

// cameWithApplication reports whether the last of the steps that could have opened a dialog started its application.
func cameWithApplication(earlier []Step, dialog string) bool {
	for _, step := range slices.Backward(earlier) {
		opened := step.outcome().Opened
		if step.Tool == "launch" || slices.ContainsFunc(opened, isMainWindow) {
			return true
		}
		if slices.Contains(opened, dialog) || step.seen.Window != "" {
			return false
		}
	}
	return false
}

func isMainWindow(window string) bool {
	name, _ := locate.ParseWindowName(window)
	return !name.Dialog
}

// isForOptional reports whether a step only waits for, or focuses, a dialog that may not come.
func (c *composer) isForOptional(step Step) bool {
	args := objectOf(step.Args)
	title := strings.ToLower(cmp.Or(args.text("title"), objectOf(args.get("for")).text("window")))
	if title == "" || step.Tool != "wait" && step.Tool != "focus" {
		return false
	}
	for window := range c.optional {
		if name, _ := locate.ParseWindowName(window); strings.Contains(strings.ToLower(name.Title), title) {
			return true
		}
	}
	return false
}

func (c *composer) addOptional(steps []Step) {
	window := c.data.window(steps[0].seen.Window)
	inner := &composer{data: c.data, optional: c.optional, active: window}
	for _, step := range steps {
		inner.add(step)
	}
	when := object{}.with("when", object{}.with("window", window).json())
	c.lines = append(append(c.lines, c.checks...), line{tool: script.If, args: when.json(), then: append(inner.lines, inner.checks...)})
	c.checks, c.active = nil, ""
}

func (c *composer) add(step Step) {
	if step.Tool != "wait" {
		c.lines, c.checks = append(c.lines, c.checks...), nil
	}
	window := c.data.window(step.seen.Window)
	if window != "" && window != c.active {
		isThere := object{}.with("window", window).json()
		wait := line{tool: "wait", args: object{}.with("for", isThere).with("ms", windowWait.Milliseconds()).json()}
		if pinsNumber(blank(window, c.data.values)) && !c.data.twins[unmarked(step.seen.Window)] {
			wait.note = "This works only in a window of that very title. If another number will do, write * or a {{parameter}} for it, here and below."
		}
		c.lines = append(c.lines, wait, line{tool: "focus", args: object{}.with("title", window).json()})
	}
	c.active = cmp.Or(window, c.active)
	if step.Tool == "launch" || step.Tool == "focus" {
		c.active = ""
	}
	c.lines = append(c.lines, c.lineFor(step, window))
	if step.seen.Outcome != nil {
		c.addChecks(step, window)
	}
}

func (c *composer) lineFor(step Step, window string) line {
	l := line{tool: step.Tool, args: step.Args, note: step.Note, template: step.template}
	args, bare := objectOf(step.Args), false
	switch {
	case window == "":
		return l
	case step.Tool == "type" || step.Tool == "key" || step.Tool == "fill":
		args = args.with("window", window)
		if into := step.seen.Into; into != nil && c.data.names(*into) {
			args = args.with("into", into)
		}
	case !step.template:
		args, bare = c.data.place(args, step.seen.Shows)
	}
	if bare && l.note == "" {
		l.note = "Nothing tells this place but its distance from the window's corner."
	}
	l.args = args.json()
	return l
}

// addChecks has the script expect what the step brought about.
func (c *composer) addChecks(step Step, window string) {
	outcome, limit := step.outcome(), time.Duration(0)
	if step.waited > longPause || slices.ContainsFunc(outcome.Opened, isMainWindow) {
		limit = max(windowWait, 3*step.waited.Round(time.Second))
	}
	expect := func(condition object) {
		if limit > 0 {
			condition = condition.with("ms", limit.Milliseconds())
		}
		c.checks = append(c.checks, line{tool: script.Expect, args: condition.json()})
	}
	expectWindow := func(recorded string, isNew bool) {
		if condition := c.windowCheck(step, recorded, isNew); condition != nil {
			expect(condition)
		}
	}
	if outcome.Closed {
		c.active = ""
		if outcome.Owned && !c.optional[outcome.Focus] {
			c.active = c.data.window(outcome.Focus)
		}
		if !slices.ContainsFunc(outcome.Opened, func(opened string) bool { return c.data.window(opened) == window }) {
			expect(object{}.with("window", window).with("gone", true))
		}
		if outcome.Renamed != "" {
			expectWindow(outcome.Renamed, true)
		}
	} else if window != "" {
		own := cmp.Or(outcome.Renamed, step.seen.Window)
		if control := outcome.Control; control != nil && c.data.names(*control) {
			expect(object{}.with("element", control).with("window", c.data.window(own)))
		}
		expectWindow(own, false)
	}
	for _, opened := range slices.Backward(outcome.Opened) {
		if name, _ := locate.ParseWindowName(opened); !c.optional[opened] && !name.IsFirstRun() {
			expectWindow(opened, true)
		}
	}
}

// windowCheck returns the condition for a window that a step has led to, or nil if there is nothing to check.
// The window has to show the message that it had. A new title is expected only by a name that the old one did not fit.
func (c *composer) windowCheck(step Step, recorded string, isNew bool) object {
	outcome, name := step.outcome(), c.data.window(recorded)
	if recorded == outcome.Focus {
		c.active = name
	}
	if recorded == outcome.Renamed {
		name, isNew = c.data.change(cmp.Or(outcome.Former, step.seen.Window), recorded)
	}
	// A window that the script works in may rightly be open still, unless its name would fit that of the row before too.
	mustOpen := step.Tool != "launch" && slices.Contains(outcome.Opened, recorded) && (!c.data.worked[unmarked(recorded)] || strings.Contains(name, "*"))
	// What the script leaves on the screen is still there in the next row, where it must not pass for the answer.
	switch message := c.data.message(outcome.Texts); {
	case message != "" && outcome.TextsIn == recorded:
		return object{}.with("text", message).with("window", name).with("new", true)
	case mustOpen:
		return object{}.with("window", name).with("new", true)
	case isNew:
		return object{}.with("window", name)
	}
	return nil
}
