package yamldoc

import (
	"cmp"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v4"
)

// layout says where the nodes of a document begin and end, as offsets in its text.
type layout struct {
	text string
	// parsed is the text that the nodes came from: for JSON, with spaces in place of its comments.
	parsed source
	root   *yaml.Node // nil if the document is empty
	isJSON bool
}

func readLayout(text string) (*layout, error) {
	plain, isJSON := JSON([]byte(text))
	if !isJSON {
		plain = []byte(text)
	}
	root, err := Parse(plain)
	return &layout{text: text, parsed: source{text: string(plain)}, root: root, isJSON: isJSON}, err
}

var (
	quotedText = regexp.MustCompile(`^(?s:"(?:[^"\\]|\\.)*"|'(?:[^']|'')*')`)
	// filler may stand between any two parts of a collection.
	filler = regexp.MustCompile(`^(?:\s|#[^\r\n]*|//[^\r\n]*|/\*(?s:.*?)\*/)*`)
)

func (l *layout) offsetOf(rest string) int { return len(l.parsed.text) - len(rest) }

func (l *layout) start(node *yaml.Node) int { return l.offsetOf(l.parsed.from(node)) }

// body is where a node begins after its anchor and tag.
func (l *layout) body(node *yaml.Node) int {
	start := l.start(node)
	return start + len(anchorAndTag.FindString(l.text[start:]))
}

// skip passes over filler, and then over mark if that is next.
func (l *layout) skip(at int, mark string) (after int, found bool) {
	next := at + len(filler.FindString(l.text[at:]))
	if strings.HasPrefix(l.text[next:], mark) {
		return next + len(mark), true
	}
	return at, false
}

func isFlow(node *yaml.Node) bool { return node.Style&yaml.FlowStyle != 0 }

// isAbsent reports whether nothing at all is written for a value.
func isAbsent(node *yaml.Node) bool { return IsNull(node) && node.Value == "" }

func (l *layout) end(node *yaml.Node) int {
	switch {
	case node.Kind == yaml.AliasNode:
		return l.start(node) + len("*"+node.Value)
	case node.Kind == yaml.ScalarNode:
		return l.scalarEnd(node)
	case !isFlow(node):
		return l.childEnd(node, len(node.Content)-1)
	}
	at := l.body(node) + 1
	if len(node.Content) > 0 {
		at, _ = l.skip(l.childEnd(node, len(node.Content)-1), ",")
	}
	at, _ = l.skip(at, "")
	return min(at+1, len(l.text))
}

// childEnd is end for a node that may be an absent value, which has no place of its own.
func (l *layout) childEnd(parent *yaml.Node, index int) int {
	if parent.Kind == yaml.MappingNode && isAbsent(parent.Content[index]) {
		afterColon, _ := l.skip(l.end(parent.Content[index-1]), ":")
		return afterColon
	}
	return l.end(parent.Content[index])
}

func (l *layout) scalarEnd(node *yaml.Node) int {
	if isUnquoted(node) {
		_, after := l.parsed.split(node)
		return l.offsetOf(after)
	}
	at := l.body(node)
	if node.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 {
		return l.offsetOf(afterWords(l.parsed.text[l.lineEnd(at):], node.Value))
	}
	return at + len(quotedText.FindString(l.text[at:]))
}

func (l *layout) lineStart(at int) int { return strings.LastIndexAny(l.text[:at], "\r\n") + 1 }

// lineEnd is before the line's break.
func (l *layout) lineEnd(at int) int { return at + strings.IndexAny(l.text[at:]+"\n", "\r\n") }

// indent returns the indentation of the line on which a node begins.
func (l *layout) indent(node *yaml.Node) string {
	line := l.text[l.lineStart(l.start(node)):]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

var lineBreak = regexp.MustCompile(`\r\n|\r|\n`)

func (l *layout) newline() string { return cmp.Or(lineBreak.FindString(l.text), "\n") }
