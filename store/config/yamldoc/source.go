package yamldoc

import (
	"regexp"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"
)

// lineBreaks are all that the library takes for one.
const (
	lineBreaks = "\r\n\u0085\u2028\u2029"
	spacing    = " \t" + lineBreaks
)

// source finds nodes in the file's text. The library gives no node's end, and
// hangs a comment on whichever node is near.
type source struct {
	text string
	// The place that was found last. Nodes come in the order of the text, so one pass finds them all.
	offset, line, column int
}

// from returns the text from a node's start to the end of the file.
func (s *source) from(node *yaml.Node) string {
	if s.line == 0 || node.Line < s.line || node.Line == s.line && node.Column < s.column {
		s.offset, s.line, s.column = 0, 1, 1
	}
	for s.offset < len(s.text) && (s.line < node.Line || s.line == node.Line && s.column < node.Column) {
		r, size := utf8.DecodeRuneInString(s.text[s.offset:])
		s.offset += size
		s.column++
		if strings.ContainsRune(lineBreaks, r) && (r != '\r' || !strings.HasPrefix(s.text[s.offset:], "\n")) {
			s.line, s.column = s.line+1, 1
		}
	}
	return s.text[s.offset:]
}

var anchorAndTag = regexp.MustCompile(`^([&!]\S*\s*)+`)

// split returns an unquoted scalar as it was written, and all that follows it.
func (s *source) split(scalar *yaml.Node) (written, after string) {
	start := s.from(scalar)
	if scalar.Value != "" && (scalar.Anchor != "" || scalar.Style&yaml.TaggedStyle != 0) {
		start = start[len(anchorAndTag.FindString(start)):]
	}
	after = afterWords(start, scalar.Value)
	return start[:len(start)-len(after)], after
}

// afterWords returns what follows a value at the start of text. Only their spacing can differ, where lines were folded.
func afterWords(text, value string) string {
	for word := range strings.FieldsFuncSeq(value, func(r rune) bool { return strings.ContainsRune(spacing, r) }) {
		text = strings.TrimPrefix(strings.TrimLeft(text, spacing), word)
	}
	return text
}
