// Package yamldoc reads the YAML files that people write, so that settings
// and scripts take the same forms and report faults in the same words.
package yamldoc

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/tailscale/hujson"
	"go.yaml.in/yaml/v4"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// UTF8 returns a file's text without its byte-order mark.
func UTF8(data []byte) ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return text, err
}

// JSON reports whether data is JSON, perhaps with comments and trailing commas, and returns it with spaces for those.
func JSON(data []byte) (plain []byte, isJSON bool) {
	if !utf8.Valid(data) || json.Valid(data) {
		return data, utf8.Valid(data)
	}
	// A line comment must end in a line break.
	plain, err := hujson.Standardize(append(bytes.Clone(data), '\n'))
	return plain, err == nil
}

// Parse returns the root of the one document in UTF-8 text, or nil if it is empty.
// Its aliases are safe to follow. Read its text with Text.
func Parse(data []byte) (*yaml.Node, error) {
	var root *yaml.Node
	for decoder := yaml.NewDecoder(bytes.NewReader(data)); ; {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF) && root == nil:
			return nil, nil
		case errors.Is(err, io.EOF):
			return root, check(root, data)
		case err != nil:
			return nil, fmt.Errorf("not valid YAML: %w%s", err, likelyCause(data))
		}
		if len(document.Content) == 0 || IsNull(document.Content[0]) {
			continue
		}
		if root != nil {
			return nil, Fault(document.Content[0], "a second document begins here: remove the --- above it")
		}
		root = document.Content[0]
	}
}

// commonMistakes are what pasting or a lack of quotes leaves in a file, and the library's message does not name.
var commonMistakes = []struct {
	sign   *regexp.Regexp
	advice string
}{
	{regexp.MustCompile("(?m)^```"), "is a Markdown fence: remove it"},
	{regexp.MustCompile(`(?m)^ *\t`), "is indented with a tab: use spaces"},
	{regexp.MustCompile(`(?m)(^ *|[:-])\x{A0}`), "has a no-break space: type a plain one"},
	{regexp.MustCompile(`(?m)^[^#"'\n]*[{[][^#"'\n}\]]* #\S.*[}\]]`), "has a # inside brackets, which begins a comment: put the text in quotes"},
	{regexp.MustCompile("(?m)^[^#\"'\n]*: +[*&!@%`]"), "has a value that begins with one of * & ! @ % `: if it is text, put it in quotes"},
}

func likelyCause(data []byte) string {
	for _, slip := range commonMistakes {
		if at := slip.sign.FindIndex(data); at != nil {
			return fmt.Sprintf(" (line %d %s)", 1+bytes.Count(data[:at[0]], []byte("\n")), slip.advice)
		}
	}
	return ""
}

// Fault is an error that names the node's line.
func Fault(node *yaml.Node, format string, args ...any) error {
	return fmt.Errorf("line %d: %s", node.Line, fmt.Sprintf(format, args...))
}

// Resolve follows an alias.
func Resolve(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

// IsNull reports whether the node holds nothing.
func IsNull(node *yaml.Node) bool { return node.Kind == yaml.ScalarNode && node.ShortTag() == "!!null" }

// Field is one entry of a mapping.
type Field struct {
	Name       string
	Key, Value *yaml.Node
}

// Fields lists a mapping's entries with their names in lower case, and refuses
// a name that stands twice. what names the mapping in an error.
func Fields(node *yaml.Node, what string) ([]Field, error) {
	return entries(node, what, strings.ToLower)
}

// ExactFields is Fields for names whose letter case matters.
func ExactFields(node *yaml.Node, what string) ([]Field, error) {
	return entries(node, what, func(name string) string { return name })
}

func entries(node *yaml.Node, what string, fold func(string) string) ([]Field, error) {
	node = Resolve(node)
	if IsNull(node) {
		return nil, nil
	}
	if node.Kind != yaml.MappingNode {
		return nil, Fault(node, "%s must be made of name: value pairs", what)
	}
	fields := make([]Field, 0, len(node.Content)/2)
	seen := map[string]bool{}
	for i := 0; i < len(node.Content); i += 2 {
		key := node.Content[i]
		name := fold(strings.TrimSpace(key.Value))
		if seen[name] {
			return nil, Fault(key, "%q stands twice in %s", key.Value, what)
		}
		seen[name] = true
		fields = append(fields, Field{Name: name, Key: key, Value: Resolve(node.Content[i+1])})
	}
	return fields, nil
}
