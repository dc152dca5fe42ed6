package atspi

import "testing"

func TestBlankParagraphsAreDoubtedOnlyWhereWriterMayHaveDroppedThem(t *testing.T) {
	for _, c := range []struct {
		name             string
		outOfView, blank int
		want             bool
	}{
		{"a letter that is all in view", 0, 0, false},
		{"a letter with empty lines between its paragraphs", 80, 40, false},
		{"two empty lines below the view", 2, 2, false},
		{"a long document that came whole", 340, 0, false},
		{"a long document with a gap", 360, 10, true},
		{"a letter that a long document has pushed out", 20, 20, true},
	} {
		if got := mayBeWithheld(c.outOfView, c.blank); got != c.want {
			t.Errorf("%s: got %t", c.name, got)
		}
	}
}
