package yamldoc

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

// The methods here return the document's text with one change made, and all else as it was.

func (l *layout) splice(from, to int, text string) string { return l.text[:from] + text + l.text[to:] }

var (
	bareInJSON = regexp.MustCompile(`^(true|false|[1-9]\d*)$`)
	bareInYAML = regexp.MustCompile(`^[\w/][\w/.+=@-]*(:[\w/.+=@-]+)*$`)
)

// scalar writes text so that it is read back as it is.
func (l *layout) scalar(text string) string {
	if bareInJSON.MatchString(text) || !l.isJSON && bareInYAML.MatchString(text) && !strings.EqualFold(text, "null") {
		return text
	}
	return quote(text)
}

func (l *layout) key(name string) string {
	if l.isJSON {
		return quote(name)
	}
	return l.scalar(name)
}

func quote(text string) string {
	var quoted strings.Builder
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // text cannot fail
	return strings.TrimSpace(quoted.String())
}

func (l *layout) list(items []string) string {
	written := make([]string, len(items))
	for i, item := range items {
		written[i] = l.scalar(item)
	}
	return "[" + strings.Join(written, ", ") + "]"
}

// flowEntry writes a value under a path as `a: {b: value}`.
func (l *layout) flowEntry(path []string, value string) string {
	if len(path) > 1 {
		value = "{" + l.flowEntry(path[1:], value) + "}"
	}
	return l.key(path[0]) + ": " + value
}

const indentStep = "  "

// blockEntry writes it with a line for each name.
func (l *layout) blockEntry(indent string, path []string, value string) string {
	if len(path) > 1 {
		return indent + l.key(path[0]) + ":" + l.newline() + l.blockEntry(indent+indentStep, path[1:], value)
	}
	return indent + l.flowEntry(path, value)
}

// addLine puts a line after the one that holds an offset.
func (l *layout) addLine(at int, line string) string {
	return l.splice(l.lineEnd(at), l.lineEnd(at), l.newline()+line)
}

var documentEnd = regexp.MustCompile(`(?m)^\.\.\.`)

// addFirst begins a document that has at most comments.
func (l *layout) addFirst(path []string, value string) string {
	entry := l.blockEntry("", path, value) + l.newline()
	if end := documentEnd.FindStringIndex(l.text); end != nil {
		return l.splice(end[0], end[0], entry)
	}
	if l.lineStart(len(l.text)) < len(l.text) {
		entry = l.newline() + entry
	}
	return l.text + entry
}

func (l *layout) addEntry(mapping *yaml.Node, path []string, value string) string {
	if isFlow(mapping) {
		return l.addToFlow(mapping, l.flowEntry(path, value))
	}
	return l.addLine(l.end(mapping), l.blockEntry(l.indent(mapping.Content[0]), path, value))
}

// fillNull turns a value that is nothing into a mapping.
func (l *layout) fillNull(mapping *yaml.Node, index int, path []string, value string) string {
	if isFlow(mapping) || !isAbsent(mapping.Content[index]) {
		return l.replace(mapping, index, "{"+l.flowEntry(path, value)+"}")
	}
	return l.addLine(l.childEnd(mapping, index), l.blockEntry(l.indent(mapping.Content[0])+indentStep, path, value))
}

func (l *layout) addItem(list *yaml.Node, item string) string {
	if isFlow(list) {
		return l.addToFlow(list, item)
	}
	return l.addLine(l.end(list), l.indent(list.Content[0])+"- "+item)
}

func (l *layout) addToFlow(collection *yaml.Node, entry string) string {
	if len(collection.Content) == 0 {
		return l.splice(l.body(collection)+1, l.body(collection)+1, entry)
	}
	last := len(collection.Content) - 1
	end := l.childEnd(collection, last)
	if l.end(collection) <= l.lineEnd(end) {
		return l.splice(end, end, ", "+entry)
	}
	// The closing bracket is on a later line, so the entry gets a line too, and a comment stays with its own.
	indent := cmp.Or(l.indent(entryStart(collection, last)), indentStep)
	if afterComma, found := l.skip(end, ","); found {
		return l.addLine(afterComma, indent+entry+",")
	}
	return l.text[:end] + "," + l.addLine(end, indent+entry)[end:]
}

// entryStart returns the key of a mapping's value, or a list's item itself.
func entryStart(collection *yaml.Node, index int) *yaml.Node {
	if collection.Kind == yaml.MappingNode {
		return collection.Content[index-1]
	}
	return collection.Content[index]
}

func (l *layout) replace(collection *yaml.Node, index int, value string) string {
	old, end := collection.Content[index], l.childEnd(collection, index)
	if isAbsent(old) {
		return l.splice(end, end, " "+value)
	}
	return l.splice(l.start(old), end, value)
}

// remove takes out an entry, with its line if nothing else is on that.
func (l *layout) remove(collection *yaml.Node, index int) string {
	first := entryStart(collection, index)
	from, to := l.start(first), l.childEnd(collection, index)
	if !isFlow(collection) {
		return l.cut(l.lineStart(from)+len(l.indent(first)), to)
	}
	if afterComma, found := l.skip(to, ","); found {
		return l.cut(from, afterComma)
	}
	if first == collection.Content[0] {
		return l.cut(from, to)
	}
	afterComma, _ := l.skip(l.childEnd(collection, slices.Index(collection.Content, first)-1), ",")
	if strings.Trim(l.text[afterComma:from], " ") == "" {
		return l.splice(afterComma-1, to, "")
	}
	return l.text[:afterComma-1] + l.cut(from, to)[afterComma:]
}

func (l *layout) cut(from, to int) string {
	start, end := l.lineStart(from), l.lineEnd(to)
	if strings.TrimSpace(l.text[start:from]+l.text[to:end]) == "" {
		return l.text[:start] + strings.TrimPrefix(l.text[end:], lineBreak.FindString(l.text[end:]))
	}
	return l.text[:from] + strings.TrimLeft(l.text[to:], " ")
}
