package outline

import (
	"strings"
	"testing"
)

func linesOf(words string) (lines []Line) {
	for word := range strings.FieldsSeq(words) {
		lines = append(lines, Line{Text: word})
	}
	return lines
}

func TestADiffTellsOnlyWhatChanged(t *testing.T) {
	for _, c := range []struct{ before, after, want string }{
		{"a b c", "a b c", ""},
		{"a b c", "a b new c", "  b\n+ new"},
		{"a b c", "a c", "- b"},
		{"a b c d", "b c d a", "- a\n  d\n+ a"},
		{"a x b x c x", "a x c x", "- x\n- b"},
		{"a x b x", "a x x b x", "  a\n+ x"},
		{"a 1 2 3 4 5 6 7 8", "a", "- 1\n- 2\n- 3\n- 4\n- 5\n- 6\n- and 2 more lines"},
	} {
		if got := Diff(linesOf(c.before), linesOf(c.after)); got != c.want {
			t.Errorf("from %q to %q: got %q, want %q", c.before, c.after, got, c.want)
		}
	}
}

func TestAControlThatChangedIsToldOnce(t *testing.T) {
	before := []Line{{Text: "Terms"}, {Text: "[1] checkbox", refs: []int{1}}}
	after := []Line{{Text: "Terms"}, {Text: "[1] checkbox checked", refs: []int{1}}}
	if got := Diff(before, after); got != "+ [1] checkbox checked" {
		t.Errorf("got %q", got)
	}
}
