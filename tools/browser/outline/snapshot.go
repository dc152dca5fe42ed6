package outline

import (
	"slices"
	"strings"
)

// Styles are the computed styles that a Snapshot must be taken with, in the order of style's fields.
var Styles = []string{"display", "visibility", "cursor", "white-space-collapse", "overflow-y", "position", "-webkit-user-modify", "content-visibility"}

type style struct {
	display, visibility, cursor, whiteSpace, overflow, position, userModify, contentVisibility string
}

// Snapshot is the answer to DOMSnapshot.captureSnapshot. Its numbers stand for entries of Strings, or for nodes.
type Snapshot struct {
	Documents []snapshotDocument `json:"documents"`
	Strings   []string           `json:"strings"`
}

type snapshotDocument struct {
	URL   int `json:"documentURL"`
	Title int `json:"title"`
	Frame int `json:"frameId"`
	Nodes struct {
		Parent     []int   `json:"parentIndex"`
		Name       []int   `json:"nodeName"`
		ID         []int64 `json:"backendNodeId"`
		Attributes [][]int `json:"attributes"`
		Text       []int   `json:"nodeValue"`
		AreaValue  sparse  `json:"textValue"`
		InputValue sparse  `json:"inputValue"`
		Checked    sparse  `json:"inputChecked"`
		Selected   sparse  `json:"optionSelected"`
		Content    sparse  `json:"contentDocumentIndex"`
		Clickable  sparse  `json:"isClickable"`
	} `json:"nodes"`
	Layout struct {
		Node   []int       `json:"nodeIndex"`
		Styles [][]int     `json:"styles"`
		Bounds [][]float64 `json:"bounds"`
		Text   []int       `json:"text"`
	} `json:"layout"`
}

// sparse lists the few nodes that have a property, with its value unless that is just "true".
type sparse struct {
	Index []int `json:"index"`
	Value []int `json:"value"`
}

func (s Snapshot) text(index int) string {
	if index < 0 {
		return ""
	}
	return s.Strings[index]
}

// Parse returns the snapshot's outermost document, with the frames of the same process inside it.
func (s Snapshot) Parse(source string) *Document { return s.parseDocument(0, source) }

func (s Snapshot) parseDocument(index int, source string) *Document {
	raw := &s.Documents[index]
	document := &Document{Source: source, Frame: s.text(raw.Frame), URL: s.text(raw.URL), Title: s.text(raw.Title)}
	nodes := make([]Node, len(raw.Nodes.Parent))
	for i := range nodes {
		n := &nodes[i]
		n.Key, n.Document, n.Tag = Key{source, raw.Nodes.ID[i]}, document, strings.ToLower(s.text(raw.Nodes.Name[i]))
		if n.Tag == "#text" {
			n.Tag, n.text = "", s.text(raw.Nodes.Text[i])
		}
		if len(raw.Nodes.Attributes[i]) > 0 {
			n.attributes = map[string]string{}
		}
		for pair := range slices.Chunk(raw.Nodes.Attributes[i], 2) {
			n.attributes[s.text(pair[0])] = s.text(pair[1])
		}
		if parent := raw.Nodes.Parent[i]; parent >= 0 {
			n.Parent = &nodes[parent]
			n.Parent.Children = append(n.Parent.Children, n)
		}
	}
	s.addState(raw, nodes)
	s.addLayout(raw, nodes)
	for i, owner := range raw.Nodes.Content.Index {
		s.parseDocument(raw.Nodes.Content.Value[i], source).PutInto(&nodes[owner])
	}
	document.Root = &nodes[0]
	return document
}

func (s Snapshot) addState(raw *snapshotDocument, nodes []Node) {
	for _, values := range []sparse{raw.Nodes.AreaValue, raw.Nodes.InputValue} {
		for i, node := range values.Index {
			nodes[node].value = s.text(values.Value[i])
		}
	}
	for _, node := range slices.Concat(raw.Nodes.Checked.Index, raw.Nodes.Selected.Index) {
		nodes[node].checked = true
	}
	for _, node := range raw.Nodes.Clickable.Index {
		nodes[node].listens = true
	}
}

func (s Snapshot) addLayout(raw *snapshotDocument, nodes []Node) {
	for i, node := range raw.Layout.Node {
		n := &nodes[node]
		// A pseudo-element has one entry for its box, and more for its text.
		if n.Tag == "::before" || n.Tag == "::after" {
			n.text, n.generated = n.text+s.text(raw.Layout.Text[i]), true
		}
		if marker := s.text(raw.Layout.Text[i]); n.Tag == "::marker" && strings.Contains(marker, ".") {
			n.text, n.generated = marker, true // a number, and no bullet
		}
		if n.laidOut {
			continue
		}
		bounds := raw.Layout.Bounds[i]
		n.laidOut, n.box = true, box{bounds[0], bounds[1], bounds[2], bounds[3]}
		if v := raw.Layout.Styles[i]; len(v) == len(Styles) {
			n.style = style{s.text(v[0]), s.text(v[1]), s.text(v[2]), s.text(v[3]), s.text(v[4]), s.text(v[5]), s.text(v[6]), s.text(v[7])}
		}
	}
}

// PutInto makes the document the content of a frame's element.
func (d *Document) PutInto(owner *Node) {
	d.Owner, d.Root.Parent, owner.Children = owner, owner, []*Node{d.Root}
}

// Deferred returns the elements whose content the browser has not laid out yet, as it is far from the view.
func (d *Document) Deferred() (deferred []*Node) {
	for n := range d.Root.All() {
		hasElements := slices.ContainsFunc(n.Children, func(child *Node) bool { return child.Tag != "" })
		if n.style.contentVisibility == "auto" && hasElements && !slices.ContainsFunc(n.Children, func(child *Node) bool { return child.laidOut }) {
			deferred = append(deferred, n)
		}
	}
	return deferred
}

// ShowText replaces the document's content with plain text, such as a PDF's.
func (d *Document) ShowText(text string) {
	d.Root.Children = []*Node{{
		Document: d, Parent: d.Root, text: text, generated: true, laidOut: true, style: style{visibility: "visible", whiteSpace: "preserve"},
	}}
}

// Documents returns the document, and those of all the frames in it.
func (d *Document) Documents() (all []*Document) {
	for n := range d.Root.All() {
		if n == n.Document.Root {
			all = append(all, n.Document)
		}
	}
	return all
}

// FrameElement returns the element of that ID, or nil if it is too small to show a frame.
func (d *Document) FrameElement(id int64) *Node {
	for n := range d.Root.All() {
		if n.Key == (Key{d.Source, id}) && hasRoom(n) {
			return n
		}
	}
	return nil
}
