package yamldoc

import (
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

const (
	// maxAliased is how much aliases may add to a file, in bytes of text.
	maxAliased = 8 << 20
	maxDepth   = 200
)

// checker refuses the places where YAML would quietly read something other than
// what a person wrote, and aliases that never end. Its messages quote no value,
// as one may be a password.
type checker struct {
	source source
	// anchors are the anchored nodes that have been read to their end.
	anchors map[*yaml.Node]*anchor
	// anchoredText are the scalars among them, in order.
	anchoredText []*yaml.Node
	aliased      int
}

type anchor struct {
	extent
	name string
	used bool
}

// extent is how large and how deep a node is, with its aliases written out.
type extent struct{ size, depth int }

func check(root *yaml.Node, text []byte) error {
	c := &checker{source: source{text: string(text)}, anchors: map[*yaml.Node]*anchor{}}
	if _, err := c.node(root, root, "the file"); err != nil {
		return err
	}
	for _, node := range c.anchoredText {
		if found := c.anchors[node]; !found.used {
			return Fault(node, "%s begins with &, which YAML takes for an anchor, and no alias uses it: put the text in quotes, or remove the anchor", found.name)
		}
	}
	return nil
}

// node checks a node with all that is in it. name is that of the nearest key.
func (c *checker) node(node, parent *yaml.Node, name string) (whole extent, err error) {
	if hasUnsupportedTag(node) {
		return whole, Fault(node, "%s begins with !, which YAML takes for a tag: put it in quotes", name)
	}
	switch node.Kind {
	case yaml.AliasNode:
		return c.alias(node)
	case yaml.ScalarNode:
		whole, err = extent{size: len(node.Value) + 1}, c.scalar(node, parent, name)
	default:
		whole, err = c.collection(node, name)
	}
	if node.Anchor != "" {
		c.anchors[node] = &anchor{extent: whole, name: name}
	}
	return whole, err
}

var standardTags = []string{"!!str", "!!int", "!!float", "!!bool", "!!null", "!!binary", "!!timestamp", "!!map", "!!seq"}

func hasUnsupportedTag(node *yaml.Node) bool {
	return node.Tag == "!" || node.Style&yaml.TaggedStyle != 0 && !slices.Contains(standardTags, node.ShortTag())
}

func (c *checker) alias(node *yaml.Node) (extent, error) {
	target, ended := c.anchors[node.Alias]
	if !ended {
		return extent{}, Fault(node, "the alias *%s stands inside its own anchor, so it would never end", node.Value)
	}
	target.used = true
	c.aliased += target.size
	if c.aliased > maxAliased {
		return extent{}, Fault(node, "with its aliases written out, the file is larger than %d MiB", maxAliased>>20)
	}
	return target.extent, nil
}

func (c *checker) collection(node *yaml.Node, name string) (extent, error) {
	whole := extent{size: 1, depth: 1}
	for i, child := range node.Content {
		childName := name
		if node.Kind == yaml.MappingNode && i%2 == 1 {
			childName = node.Content[i-1].Value
		} else if node.Kind == yaml.MappingNode {
			if err := c.key(node, i, name); err != nil {
				return whole, err
			}
		}
		part, err := c.node(child, node, childName)
		if err != nil {
			return whole, err
		}
		whole = extent{size: whole.size + part.size, depth: max(whole.depth, part.depth+1)}
	}
	if whole.depth > maxDepth {
		return whole, Fault(node, "%s is nested more than %d deep", name, maxDepth)
	}
	return whole, nil
}

func (c *checker) key(mapping *yaml.Node, index int, name string) error {
	key := mapping.Content[index]
	switch {
	case key.Kind == yaml.AliasNode:
		return Fault(key, "a name in %s begins with *, which YAML takes for an alias: put it in quotes", name)
	case key.Kind != yaml.ScalarNode:
		return Fault(key, "%s begins with brackets, which YAML does not read as text: put it in quotes", name)
	case key.ShortTag() == "!!merge":
		return Fault(key, "<< is not supported: write the names out, or make all of %s an alias", name)
	case index == 0 || mapping.Style&yaml.FlowStyle == 0 || !isUnquoted(key):
		return nil
	}
	_, after := c.source.split(key)
	before := mapping.Content[index-1]
	if isUnquoted(before) && before.Value != "" && !strings.HasPrefix(strings.TrimLeft(after, spacing), ":") {
		return Fault(key, "%s is cut short at a comma: put the text in quotes or, if a name follows, put a colon after that", mapping.Content[index-2].Value)
	}
	return nil
}

func isUnquoted(node *yaml.Node) bool {
	return node.Kind == yaml.ScalarNode && node.Style&^yaml.TaggedStyle == 0
}

var foldedEntry = regexp.MustCompile(`[\r\n] *- `)

func (c *checker) scalar(node, parent *yaml.Node, name string) error {
	node.LineComment = ""
	if node.Anchor != "" {
		c.anchoredText = append(c.anchoredText, node)
	}
	if node.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 && node.Value == "" {
		return Fault(node, `%s begins with > or |, which YAML takes for the start of a block, and the block is empty: put the text in quotes, or write ""`, name)
	}
	if !isUnquoted(node) {
		return nil
	}
	written, after := c.source.split(node)
	if written != node.Value && foldedEntry.MatchString(written) {
		return Fault(node, "%s runs on into a line that begins with a dash: indent that line less or, if it is part of the text, put the text in quotes", name)
	}
	if cutsValue(after, parent) {
		node.LineComment = cutMark
	}
	return nil
}

// cutMark is the LineComment of a scalar that a # may have cut short. Only a
// reader that wants text can tell whether that matters, so Text refuses it.
const cutMark = "#"

// cutsValue reports whether a # with no space after it stands where a value could have gone on.
func cutsValue(after string, parent *yaml.Node) bool {
	comment := strings.TrimLeft(after, spacing)
	words := strings.TrimLeft(comment, "#")
	if words == comment || words == "" || strings.ContainsAny(words[:1], " \t\r\n") {
		return false
	}
	gap := after[:len(after)-len(comment)]
	lastBreak := strings.LastIndexAny(gap, "\r\n")
	if lastBreak < 0 {
		return true
	}
	// On a line of its own, it is part of the value only if it is indented further than the value's name.
	return parent.Style&yaml.FlowStyle == 0 && len(gap)-lastBreak > parent.Column
}

// Text returns a scalar as it was written. name names it in an error.
func Text(node *yaml.Node, name string) (string, error) {
	node = Resolve(node)
	switch {
	case node.Kind != yaml.ScalarNode:
		return "", Fault(node, "%s must be text: put it in quotes", name)
	case node.LineComment == cutMark:
		return "", Fault(node, "%s is cut short at a #, which begins a comment: put the text in quotes or, if it is a comment, put a space after the #", name)
	}
	return node.Value, nil
}

// DefiniteText is Text for a place where null and ~ could mean either nothing or themselves.
func DefiniteText(node *yaml.Node, name string) (string, error) {
	node = Resolve(node)
	if IsNull(node) && node.Value != "" {
		return "", Fault(node, "%s is %s, which YAML takes for nothing: put it in quotes if it is text, or else leave it out", name, node.Value)
	}
	return Text(node, name)
}
