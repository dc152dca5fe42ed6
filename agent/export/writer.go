package export

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"reins/agent/planner/script"
	"reins/store/redact"
	"reins/tools"
)

// writer builds a script's YAML step by step.
type writer struct {
	task    Task
	params  map[string]string // name to the value that it stands for
	used    map[string]bool
	secrets []string
	images  []namedImage
	// template and values are those of the line being written.
	template bool
	values   map[string]string
}

// namedImage is a PNG file under the name that the steps call it by.
type namedImage struct {
	name string
	file []byte
}

func newWriter(task Task, params map[string]string) *writer {
	return &writer{task: task, params: params, used: map[string]bool{}, secrets: slices.Clone(task.Source.Secrets)}
}

func (w *writer) script(lines []line) ([]byte, error) {
	steps, err := w.steps(lines)
	if err != nil {
		return nil, err
	}
	for name, value := range w.params {
		if !w.used[name] && !slices.Contains(w.task.names(), script.Fold(name)) {
			return nil, fmt.Errorf("the task typed %q nowhere, so %s cannot stand for it", value, name)
		}
	}
	return encode(w.document(steps))
}

// encode keeps each step on one line, where it can be read, searched for and compared.
func encode(node *yaml.Node) ([]byte, error) {
	return yaml.Dump(node, yaml.WithV3Defaults(), yaml.WithIndent(2), yaml.WithLineWidth(-1))
}

func (w *writer) steps(lines []line) (*yaml.Node, error) {
	list := &yaml.Node{Kind: yaml.SequenceNode}
	for _, l := range lines {
		w.template, w.values = l.template, l.values
		if l.values == nil {
			w.values = w.params
		}
		if l.args == nil {
			l.args = json.RawMessage("{}")
		}
		decoder := json.NewDecoder(bytes.NewReader(l.args))
		decoder.UseNumber()
		args, err := w.read(decoder, l.tool, "")
		if err != nil {
			return nil, err
		}
		thenName := "then"
		if l.tool == script.Repeat {
			thenName = "steps"
		}
		if err := cmp.Or(w.addList(args, thenName, l.then), w.addList(args, "else", l.otherwise)); err != nil {
			return nil, err
		}
		// The note is on one line, as YAML knows more line breaks than its encoder puts a # after.
		note := strings.Join(strings.Fields(tools.Visible(l.note)), " ")
		list.Content = append(list.Content, &yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{text(l.tool), args}, HeadComment: note})
	}
	return list, nil
}

// addList adds to a step's arguments the steps that lie inside it, if there are any.
func (w *writer) addList(args *yaml.Node, name string, lines []line) error {
	if len(lines) == 0 {
		return nil
	}
	list, err := w.steps(lines)
	args.Style, args.Content = 0, append(args.Content, text(name), list)
	return err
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
	argument = strings.ToLower(argument)
	if file, err := tools.ImageData(w.task.Source.Images, value); err == nil && argument == "image" {
		return w.imageName(value, file)
	}
	takesNoValue := slices.Contains([]string{"role", "action", "button"}, argument) || argument == "keys" && value != redact.Mark || tool == "shell" && argument == "command"
	literal := func(stretch string) string {
		if takesNoValue {
			return script.Escape(stretch)
		}
		return w.fill(stretch, slices.Contains([]string{"text", "content", "args", "url", "name", "label", "near", "window", "title"}, argument))
	}
	if w.template {
		value = script.BetweenMarks(value, literal)
	} else {
		value = literal(value)
	}
	for strings.Contains(value, redact.Mark) {
		value = strings.Replace(value, redact.Mark, "{{"+w.newSecret()+"}}", 1)
	}
	return value
}

// newSecret declares one under a name that is free.
func (w *writer) newSecret() string {
	name, taken := "password", slices.Concat(w.task.names(), w.secrets, slices.Collect(maps.Keys(w.params)))
	for n := 2; slices.Contains(taken, name); n++ {
		name = "password" + strconv.Itoa(n)
	}
	w.secrets = append(w.secrets, name)
	return name
}

// fill puts marks in the place of the parameters' values. Outside typed text, only a whole name or title is one.
func (w *writer) fill(value string, typed bool) string {
	names := slices.Sorted(maps.Keys(w.values))
	slices.SortStableFunc(names, func(a, b string) int { return len(w.values[b]) - len(w.values[a]) })
	var out strings.Builder
	for rest := value; rest != ""; {
		at := slices.IndexFunc(names, func(name string) bool {
			before := value[:len(value)-len(rest)]
			after, found := strings.CutPrefix(rest, w.values[name])
			return found && (typed && !joins(before, rest) && !joins(w.values[name], after) || before == "" && after == "")
		})
		switch {
		case at >= 0:
			w.used[names[at]], rest = true, rest[len(w.values[names[at]]):]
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

// imageName adds a picture to the script. One of the task's own script keeps its name.
func (w *writer) imageName(name string, file []byte) string {
	if at := slices.IndexFunc(w.images, func(image namedImage) bool { return bytes.Equal(image.file, file) }); at >= 0 {
		return w.images[at].name
	}
	if w.task.Source.Images[name] == nil {
		name = ""
		for n := len(w.images) + 1; name == "" || w.task.Source.Images[name] != nil || w.hasImage(name); n++ {
			name = "patch" + strconv.Itoa(n)
		}
	}
	w.images = append(w.images, namedImage{name, file})
	return name
}

func (w *writer) hasImage(name string) bool {
	return slices.ContainsFunc(w.images, func(image namedImage) bool { return image.name == name })
}

// parameters returns each with its default. A table's columns have none.
func (w *writer) parameters() *yaml.Node {
	source, defaults := w.task.Source, w.task.Source.Defaults()
	values := map[string]*yaml.Node{}
	for name, value := range w.task.Values.Set {
		defaults[script.Fold(name)] = value
	}
	for _, name := range w.task.names() {
		if value, known := defaults[name]; known && !source.IsSecret(name) && !redact.HasMark(string(value)) {
			values[name] = text(string(value))
		} else if !source.IsSecret(name) {
			values[name] = plain("")
		}
	}
	for name, value := range w.params {
		delete(values, script.Fold(name))
		values[name] = text(value)
	}
	params := mapping()
	for _, name := range slices.Sorted(maps.Keys(values)) {
		params.Content, params.Style = append(params.Content, text(name), values[name]), 0
	}
	return params
}

func (w *writer) document(steps *yaml.Node) *yaml.Node {
	task := w.task
	root := &yaml.Node{Kind: yaml.MappingNode}
	add := func(name string, value *yaml.Node) { root.Content = append(root.Content, text(name), value) }
	add("name", text(task.Title))
	if task.Model != "" && task.Runs[0].Message != "" {
		add("goal", text(task.Runs[0].Message))
	}
	if task.Values.Rows == nil && !task.Source.UsesLanguage() || task.Source.Settle {
		add("settle", plain("true"))
	}
	// Even with none: a script that has params is one in which {{ must be written twice.
	add("params", w.parameters())
	if len(w.secrets) > 0 {
		list := &yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle}
		for _, name := range w.secrets {
			list.Content = append(list.Content, text(name))
		}
		add("secrets", list)
	}
	add("steps", steps)
	if len(w.images) > 0 {
		images := &yaml.Node{Kind: yaml.MappingNode}
		for _, image := range w.images {
			images.Content = append(images.Content, text(image.name), text(base64.StdEncoding.EncodeToString(image.file)))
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
