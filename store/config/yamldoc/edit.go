package yamldoc

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

// ErrLayout says that a change would have had other effects too, as when an alias shares the value.
var ErrLayout = errors.New("cannot be changed alone, given how the file writes it (an alias, perhaps): change it in the file")

// Editor changes values in a document's own text, and so keeps its comments and layout, which
// the library's encoder would not. It keeps its first error, so that a change reads as a list of edits.
type Editor struct {
	doc        *layout
	err        error
	exactUnder []string
}

// NewEditor takes UTF-8 text. Names match in any letter case, but for those directly under one of exactUnder.
func NewEditor(text string, exactUnder ...string) *Editor {
	doc, err := readLayout(text)
	return &Editor{doc: doc, err: err, exactUnder: exactUnder}
}

// Text returns the document with all edits made.
func (e *Editor) Text() (string, error) { return e.doc.text, e.err }

// place is how far a path leads into the document.
type place struct {
	mapping *yaml.Node // nil in an empty document
	index   int        // of the value in the mapping; -1 if it lacks the name
	rest    []string   // the names that the document lacks
}

func (p place) exists() bool     { return len(p.rest) == 0 }
func (p place) node() *yaml.Node { return p.mapping.Content[p.index] }

func (e *Editor) nameAt(path []string, depth int, name string) string {
	if depth > 0 && slices.Contains(e.exactUnder, strings.ToLower(path[depth-1])) {
		return strings.TrimSpace(name)
	}
	return strings.ToLower(strings.TrimSpace(name))
}

func (e *Editor) find(path []string) place {
	found := place{mapping: e.doc.root, index: -1, rest: path}
	node := e.doc.root
	for depth := 0; node != nil && node.Kind == yaml.MappingNode && depth < len(path); depth++ {
		found = place{mapping: node, index: -1, rest: path[depth:]}
		node = nil
		for i := 1; i < len(found.mapping.Content); i += 2 {
			if e.nameAt(path, depth, found.mapping.Content[i-1].Value) == e.nameAt(path, depth, path[depth]) {
				found.index, found.rest, node = i, path[depth+1:], found.mapping.Content[i]
			}
		}
	}
	return found
}

// Set makes text the value at a path, and adds the names that are missing.
func (e *Editor) Set(path []string, text string) {
	e.edit(path, []string{text}, func() { e.put(path, e.doc.scalar(text)) })
}

// SetList is Set for a list that is not empty. Items that stay keep their places and comments.
func (e *Editor) SetList(path, items []string) {
	e.edit(path, items, func() {
		at := e.find(path)
		if !at.exists() || at.node().Kind != yaml.SequenceNode {
			e.put(path, e.doc.list(items))
			return
		}
		// Each round puts one item right.
		for range len(items) + len(at.node().Content) {
			if at := e.find(path); at.exists() {
				e.correctFirstItem(at.node(), items)
			}
		}
	})
}

func (e *Editor) correctFirstItem(list *yaml.Node, items []string) {
	i := 0
	for i < min(len(items), len(list.Content)) && Resolve(list.Content[i]).Value == items[i] {
		i++
	}
	switch {
	case len(list.Content) > len(items):
		e.adopt(e.doc.remove(list, i))
	case i < len(list.Content):
		e.adopt(e.doc.replace(list, i, e.doc.scalar(items[i])))
	case i < len(items):
		e.adopt(e.doc.addItem(list, e.doc.scalar(items[i])))
	}
}

// Remove takes out the entry at a path, if there is one. A comment beside it stays.
func (e *Editor) Remove(path []string) {
	e.edit(path, nil, func() {
		if at := e.find(path); at.exists() {
			e.adopt(e.doc.remove(at.mapping, at.index))
		}
	})
}

func (e *Editor) put(path []string, value string) {
	switch at := e.find(path); {
	case at.mapping == nil:
		e.adopt(e.doc.addFirst(path, value))
	case at.exists():
		e.adopt(e.doc.replace(at.mapping, at.index, value))
	case at.index >= 0:
		e.adopt(e.doc.fillNull(at.mapping, at.index, at.rest, value))
	case at.mapping.Kind == yaml.MappingNode:
		e.adopt(e.doc.addEntry(at.mapping, at.rest, value))
	}
}

func (e *Editor) adopt(text string) {
	doc, err := readLayout(text)
	if err != nil {
		e.err = ErrLayout
		return
	}
	e.doc = doc
}

// edit makes a change, and then reads the document again to check that the path holds want and that all else is as it was.
func (e *Editor) edit(path, want []string, change func()) {
	if e.err != nil {
		return
	}
	var target string
	for depth, name := range path {
		target += "\x00" + e.nameAt(path, depth, name)
	}
	expected := e.values()
	maps.DeleteFunc(expected, func(at string, _ []string) bool { return strings.HasPrefix(at+"\x00", target+"\x00") })
	if want != nil {
		expected[target] = want
	}
	change()
	if e.err != nil || !reflect.DeepEqual(e.values(), expected) {
		e.err = fmt.Errorf("%s %w", strings.Join(path, "."), ErrLayout)
	}
}

// values returns all the document's text, by its path.
func (e *Editor) values() map[string][]string {
	all := map[string][]string{}
	var visit func(node *yaml.Node, path []string)
	visit = func(node *yaml.Node, path []string) {
		node = Resolve(node)
		for i, child := range node.Content {
			if node.Kind == yaml.SequenceNode {
				visit(child, path)
			} else if i%2 == 1 {
				visit(child, append(slices.Clip(path), e.nameAt(path, len(path), node.Content[i-1].Value)))
			}
		}
		if node.Kind == yaml.ScalarNode && !IsNull(node) {
			at := "\x00" + strings.Join(path, "\x00")
			all[at] = append(all[at], node.Value)
		}
	}
	if e.doc.root != nil {
		visit(e.doc.root, nil)
	}
	return all
}
