// Package export turns a task's log into a script that repeats it, or into a page that shows it.
package export

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"reins/agent/planner/script"
	"reins/store"
	"reins/tools"
)

// windowWaitMS is how long an exported script waits for each window.
const windowWaitMS = 30_000

// writer builds a script step by step.
type writer struct {
	params  map[string]string // name to the value that it stands for
	used    map[string]bool
	secrets []string
	images  []string // in base64
	steps   []*yaml.Node
	window  string // the one that the last step went to
}

// Script returns the steps that had an effect, as YAML. Each of params takes the place of its value.
func Script(task store.TaskDetail, registry tools.Registry, params map[string]string) ([]byte, error) {
	w := &writer{params: params, used: map[string]bool{}}
	for _, step := range task.Steps {
		if step.Row > 1 {
			break // the other rows are the same steps over again
		}
		if err := w.add(step, registry); err != nil {
			return nil, fmt.Errorf("step %d: %w", step.N, err)
		}
	}
	if len(w.steps) == 0 {
		return nil, errors.New("the task did nothing that a script could repeat")
	}
	for name, value := range params {
		if !w.used[name] {
			return nil, fmt.Errorf("the task typed %q nowhere, so %s cannot stand for it", value, name)
		}
	}
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	err := errors.Join(encoder.Encode(w.document(task)), encoder.Close())
	return out.Bytes(), err
}

func (w *writer) add(step store.Step, registry tools.Registry) error {
	var replay tools.Replay
	if len(step.Replay) > 0 {
		if err := json.Unmarshal(step.Replay, &replay); err != nil {
			return err
		}
	}
	tool, unknown := registry.Find(cmp.Or(replay.Tool, step.Tool))
	if step.Status != store.StepOK || unknown != nil || tool.Looks {
		return nil //nolint:nilerr // a question to the person is no step
	}
	if replay.Window != "" && replay.Window != w.window {
		name := func() *yaml.Node { return text(w.fill(replay.Window, false)) }
		w.append("wait", mapping(text("for"), mapping(text("window"), name()), text("ms"), plain(strconv.Itoa(windowWaitMS))))
		w.append("focus", mapping(text("title"), name()))
	}
	if w.window = cmp.Or(replay.Window, w.window); tool.Name == "launch" || tool.Name == "focus" {
		w.window = ""
	}
	if replay.Args == nil {
		replay.Args = step.Args
	}
	decoder := json.NewDecoder(bytes.NewReader(replay.Args))
	decoder.UseNumber()
	args, err := w.read(decoder, tool.Name, "")
	if err == nil {
		w.append(tool.Name, args)
	}
	return err
}

func (w *writer) append(tool string, args *yaml.Node) {
	step := mapping(text(tool), args)
	step.Style, w.steps = 0, append(w.steps, step)
}

// read turns the next JSON value, which is that of a tool's argument, into YAML in the same order.
func (w *writer) read(decoder *json.Decoder, tool, argument string) (*yaml.Node, error) {
	token, err := decoder.Token()
	switch token := token.(type) {
	case string:
		return text(w.word(tool, argument, token)), nil
	case json.Delim:
		node := &yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle}
		if token == '{' {
			node.Kind = yaml.MappingNode
		}
		for err == nil && decoder.More() {
			if token == '{' {
				key, _ := decoder.Token() // the value's own token meets any fault
				argument = fmt.Sprint(key)
				node.Content = append(node.Content, text(argument))
			}
			var value *yaml.Node
			value, err = w.read(decoder, tool, argument)
			node.Content = append(node.Content, value)
		}
		_, end := decoder.Token()
		return node, cmp.Or(err, end)
	case nil:
		return plain("null"), err
	default:
		return plain(fmt.Sprint(token)), nil
	}
}

// word returns an argument's text as the script is to have it.
func (w *writer) word(tool, argument, value string) string {
	if data, inline := strings.CutPrefix(value, tools.ImagePrefix); inline && argument == "image" {
		if !slices.Contains(w.images, data) {
			w.images = append(w.images, data)
		}
		return imageName(slices.Index(w.images, data))
	}
	if slices.Contains([]string{"role", "action", "button"}, argument) || argument == "keys" && value != store.Hidden || tool == "shell" && argument == "command" {
		return script.Escape(value)
	}
	value = w.fill(value, argument == "text" || argument == "content" || argument == "args" || argument == "url")
	for strings.Contains(value, store.Hidden) {
		name := "password"
		if len(w.secrets) > 0 {
			name += strconv.Itoa(len(w.secrets) + 1)
		}
		w.secrets, value = append(w.secrets, name), strings.Replace(value, store.Hidden, "{{"+name+"}}", 1)
	}
	return value
}

// fill puts marks in the place of the parameters' values. Outside typed text, only a whole name or title is one.
func (w *writer) fill(value string, typed bool) string {
	names := slices.Sorted(maps.Keys(w.params))
	slices.SortStableFunc(names, func(a, b string) int { return len(w.params[b]) - len(w.params[a]) })
	var out strings.Builder
	for rest := value; rest != ""; {
		at := slices.IndexFunc(names, func(name string) bool {
			before := value[:len(value)-len(rest)]
			after, found := strings.CutPrefix(rest, w.params[name])
			return found && (typed && !joins(before, rest) && !joins(w.params[name], after) || before == "" && after == "")
		})
		switch {
		case at >= 0:
			w.used[names[at]], rest = true, rest[len(w.params[names[at]]):]
			out.WriteString("{{" + names[at] + "}}")
		case strings.HasPrefix(rest, "{{"):
			out.WriteString(script.Escape("{{"))
			rest = rest[2:]
		default:
			out.WriteByte(rest[0])
			rest = rest[1:]
		}
	}
	return out.String()
}

// joins reports whether two texts meet inside a word or a number.
func joins(left, right string) bool {
	inWord := func(b byte) bool { return b >= '0' && b <= '9' || b|0x20 >= 'a' && b|0x20 <= 'z' }
	return left != "" && right != "" && inWord(left[len(left)-1]) && inWord(right[0])
}

func imageName(index int) string { return "patch" + strconv.Itoa(index+1) }

func (w *writer) document(task store.TaskDetail) *yaml.Node {
	root := &yaml.Node{Kind: yaml.MappingNode}
	add := func(name string, value *yaml.Node) { root.Content = append(root.Content, text(name), value) }
	add("name", text(task.Title))
	if task.Model != "" && task.Runs[0].Message != "" {
		add("goal", text(task.Runs[0].Message))
	}
	add("settle", plain("true"))
	// Even with none: a script that has params is one in which {{ must be written twice.
	params := mapping()
	for _, name := range slices.Sorted(maps.Keys(w.params)) {
		params.Content, params.Style = append(params.Content, text(name), text(w.params[name])), 0
	}
	add("params", params)
	if len(w.secrets) > 0 {
		list := &yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle}
		for _, name := range w.secrets {
			list.Content = append(list.Content, text(name))
		}
		add("secrets", list)
	}
	add("steps", &yaml.Node{Kind: yaml.SequenceNode, Content: w.steps})
	if len(w.images) > 0 {
		images := &yaml.Node{Kind: yaml.MappingNode}
		for i, data := range w.images {
			images.Content = append(images.Content, text(imageName(i)), text(data))
		}
		add("images", images)
	}
	return root
}

func plain(value string) *yaml.Node { return &yaml.Node{Kind: yaml.ScalarNode, Value: value} }

func text(value string) *yaml.Node {
	node := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: value}
	if strings.ContainsAny(value, "\n\t{") {
		node.Style = yaml.DoubleQuotedStyle
	}
	return node
}

// mapping makes a one-line mapping of names, each followed by its value.
func mapping(content ...*yaml.Node) *yaml.Node {
	return &yaml.Node{Kind: yaml.MappingNode, Style: yaml.FlowStyle, Content: content}
}
