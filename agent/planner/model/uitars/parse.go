package uitars

import (
	"cmp"
	"encoding/json"
	"errors"
	"math"
	"regexp"
	"strconv"
	"strings"

	"reins/agent/planner"
)

const (
	scrollNotches = 5
	waitMS        = 5000
)

var (
	actionLine = regexp.MustCompile("(?m)(?:^|\\s|`)Action:[\\s`]*")
	opening    = regexp.MustCompile(`^(\w+)\(\s*`)
	argument   = regexp.MustCompile(`^(\w+)\s*=\s*(['"])`)
	// A value ends at a quote that is followed by the next argument or by the
	// action's end: models forget to escape the quotes inside it.
	afterValue = regexp.MustCompile("^\\s*(,\\s*\\w+\\s*=\\s*['\"]|\\)[ \\t`]*(\\r?\\n|$))")
	number     = regexp.MustCompile(`-?\d+(\.\d+)?`)
	escapes    = strings.NewReplacer(`\n`, "\n", `\t`, "\t", `\'`, `'`, `\"`, `"`, `\\`, `\`)

	errForm = errors.New("write Thought: and then Action: with one action, such as click(start_box='(10,20)') or finished(content='...')")
)

// Parse returns the calls that a reply's text asks for; none if it says that it has finished.
func Parse(text string) (calls []planner.Call) {
	var rest string
	// The thought may speak of an action too, so the first that is written out counts.
	for _, found := range actionLine.FindAllStringIndex(text, -1) {
		rest = text[found[1]:]
		if opening.MatchString(rest) {
			break
		}
	}
	for first := true; first || opening.MatchString(rest); first = false {
		name, values, after, err := scan(rest)
		if err != nil {
			return append(calls, planner.Faulty(cmp.Or(name, "action"), err))
		}
		if name == "finished" {
			break
		}
		calls, rest = append(calls, translate(name, values)), strings.TrimLeft(after, " \t\r\n`")
	}
	return calls
}

// scan reads name(key='value', ...) from the start of text.
func scan(text string) (name string, values map[string]string, rest string, err error) {
	head := opening.FindStringSubmatch(text)
	if head == nil {
		return "", nil, "", errForm
	}
	name, values, rest = head[1], map[string]string{}, text[len(head[0]):]
	for !strings.HasPrefix(rest, ")") {
		arg := argument.FindStringSubmatch(rest)
		if arg == nil {
			return name, nil, "", errForm
		}
		rest = rest[len(arg[0]):]
		end := 0
		for ; end < len(rest) && (rest[end] != arg[2][0] || !afterValue.MatchString(rest[end+1:])); end++ {
			if rest[end] == '\\' {
				end++
			}
		}
		if end >= len(rest) {
			return name, nil, "", errForm
		}
		values[arg[1]], rest = escapes.Replace(rest[:end]), strings.TrimLeft(rest[end+1:], ", \t\r\n")
	}
	return name, values, rest[1:], nil
}

// point reads a point, or takes the middle of a box. It is nil for anything else.
func point(text string) (x, y *int) {
	var at []float64
	for _, found := range number.FindAllString(text, 5) {
		value, _ := strconv.ParseFloat(found, 64)
		at = append(at, max(math.MinInt16, min(value, math.MaxInt16)))
	}
	if len(at) != 2 && len(at) != 4 {
		return nil, nil
	}
	last := len(at) - 2
	return new(int((at[0] + at[last]) / 2)), new(int((at[1] + at[last+1]) / 2))
}

func translate(name string, values map[string]string) planner.Call {
	var args planner.Args
	place := cmp.Or(values["start_box"], values["start_point"], values["point"])
	args.X, args.Y = point(place)
	if place != "" && args.X == nil {
		return planner.Faulty(name, errors.New("a point is (x,y)"))
	}
	switch name {
	case "click", "left_single", "left_double", "right_single":
		args.Count, args.Button = map[string]int{"left_double": 2}[name], map[string]string{"right_single": "right"}[name]
		return args.For("click")
	case "hover":
		return args.For("move")
	case "drag":
		args.ToX, args.ToY = point(cmp.Or(values["end_box"], values["end_point"]))
		return args.For("drag")
	case "scroll":
		return args.Scrolling(values["direction"], scrollNotches)
	case "hotkey", "press":
		chord := strings.NewReplacer("page down", "pagedown", "page up", "pageup", " + ", "+").Replace(cmp.Or(values["key"], values["hotkey"]))
		return planner.Args{Keys: strings.Join(strings.Fields(chord), "+")}.For("key")
	case "type":
		if content, given := values["content"]; given {
			args.Text = &content
		}
		return planner.Args{Text: args.Text}.For("type")
	case "wait":
		return planner.Args{MS: new(waitMS)}.For("wait")
	case "call_user":
		return planner.Args{Question: cmp.Or(values["content"], "I cannot go on without your help.")}.For("ask_user")
	}
	other, err := json.Marshal(values)
	return planner.Call{Tool: name, Args: other, Fault: err}
}
