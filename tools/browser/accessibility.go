package browser

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/chromedp/cdproto/accessibility"
	"github.com/chromedp/cdproto/cdp"

	"reins/tools/browser/devtools"
	"reins/tools/browser/outline"
)

// manyLookups is from how many nodes on it is quicker to fetch a document's whole tree.
const manyLookups = 400

// axTree has the fields of the accessibility tree that are of use here.
type axTree struct {
	Nodes []axNode `json:"nodes"`
}

type axNode struct {
	ID         int64   `json:"backendDOMNodeId"`
	Ignored    bool    `json:"ignored"`
	Role       axValue `json:"role"`
	Name       axValue `json:"name"`
	Value      axValue `json:"value"`
	Properties []struct {
		Name  string  `json:"name"`
		Value axValue `json:"value"`
	} `json:"properties"`
}

// axValue is text, a number or a truth value.
type axValue struct {
	Value any `json:"value"`
}

func (v axValue) String() string {
	if v.Value == nil {
		return ""
	}
	return fmt.Sprint(v.Value)
}

var (
	getAXNode = cdp.Command[accessibility.GetPartialAXTreeParams, axTree]{Method: accessibility.GetPartialAXTree.Method}
	getAXTree = cdp.Command[accessibility.GetFullAXTreeParams, axTree]{Method: accessibility.GetFullAXTree.Method}
)

// stateWords are for the properties that a planner is told, each with its value.
var stateWords = map[string]string{
	"checked true": "checked", "checked mixed": "mixed", "pressed true": "pressed", "selected true": "selected",
	"expanded true": "expanded", "expanded false": "collapsed", "disabled true": "disabled", "readonly true": "readonly",
	"required true": "required", "invalid true": "invalid", "modal true": "modal", "multiselectable true": "multiple",
}

func (n axNode) accessible(of *outline.Node) outline.Accessible {
	a := outline.Accessible{Role: strings.ToLower(n.Role.String()), Name: n.Name.String(), Value: n.Value.String(), Ignored: n.Ignored}
	for _, property := range n.Properties {
		word := stateWords[property.Name+" "+property.Value.String()]
		if word != "" && (word != "collapsed" || of.Tag != "select") {
			a.States = append(a.States, word)
		}
	}
	return a
}

// lookUp asks the accessibility tree about nodes. All the questions go out before the first answer is waited for.
func (t *tab) lookUp(ctx context.Context, nodes []*outline.Node) error {
	byDocument, byKey := map[*outline.Document][]*outline.Node{}, map[outline.Key]*outline.Node{}
	for _, n := range nodes {
		byDocument[n.Document], byKey[n.Key] = append(byDocument[n.Document], n), n
	}
	for document, nodes := range byDocument {
		r := t.rendererOf(document.Source)
		if r == nil {
			continue
		}
		for _, answer := range r.askAccessibility(document, nodes) {
			tree, err := await(ctx, r, answer)
			if errors.As(err, new(*devtools.Refusal)) || errors.Is(err, errGone) {
				continue // the node has gone since the snapshot
			}
			if err != nil {
				return err
			}
			for _, found := range tree.Nodes {
				if n := byKey[outline.Key{Source: document.Source, ID: found.ID}]; n != nil {
					n.Accessible = found.accessible(n)
				}
			}
		}
	}
	return nil
}

func (r *renderer) askAccessibility(document *outline.Document, nodes []*outline.Node) (answers []devtools.Answer[axTree]) {
	// While it is enabled, the browser keeps its tree from one question to the next.
	devtools.Send(r.session, accessibility.Enable, cdp.Empty{})
	defer devtools.Send(r.session, accessibility.Disable, cdp.Empty{})
	if len(nodes) >= manyLookups {
		return append(answers, devtools.Send(r.session, getAXTree, accessibility.GetFullAXTreeParams{FrameID: cdp.FrameID(document.Frame)}))
	}
	for _, n := range nodes {
		answers = append(answers, devtools.Send(r.session, getAXNode, accessibility.GetPartialAXTreeParams{BackendNodeID: cdp.BackendNodeID(n.Key.ID), FetchRelatives: new(false)}))
	}
	return answers
}
