package yamldoc

import (
	"errors"
	"strings"
	"testing"
)

// apply runs edits such as "a.b=text", "a=[x y]" and "-a.b".
func apply(text, edits string) (string, error) {
	e := NewEditor(text, "env")
	for edit := range strings.SplitSeq(edits, ";") {
		name, value, _ := strings.Cut(edit, "=")
		path := strings.Split(strings.TrimPrefix(name, "-"), ".")
		switch {
		case strings.HasPrefix(name, "-"):
			e.Remove(path)
		case strings.HasPrefix(value, "["):
			e.SetList(path, strings.Fields(strings.Trim(value, "[]")))
		default:
			e.Set(path, value)
		}
	}
	return e.Text()
}

func TestAnEditChangesNothingElse(t *testing.T) {
	for _, c := range []struct{ before, edits, after string }{
		{"", "a.b=1;c=x", "a:\n  b: 1\nc: x\n"},
		{"# only", "a=1", "# only\na: 1\n"},
		{"---\n# c\n...\n", "a=1", "---\n# c\na: 1\n...\n"},
		{"# top\n\nA:   old   # why\n\n# é\nb: 'it''s' # é\n", "a=new;b=x y", "# top\n\nA:   new   # why\n\n# é\nb: \"x y\" # é\n"},
		{"a:     # none\nb: 1", "a=x;c=null", "a: x     # none\nb: 1\nc: \"null\""},
		{"a: # none\nb: ~\n", "a.x=1;b.y.z=2", "a: # none\n  x: 1\nb: {y: {z: 2}}\n"},
		{"a:\r\n    x: 1 # one\r\n\r\n# next\r\nb: 2\r\n", "a.y=2;-b", "a:\r\n    x: 1 # one\r\n    y: 2\r\n\r\n# next\r\n"},
		{"a: {x: 1, y: \"2\"}  # c\nb: {}\n", "a.z=3;a.x=9;b.k.l=v", "a: {x: 9, y: \"2\", z: 3}  # c\nb: {k: {l: v}}\n"},
		{"a: {x: 1, y: 2, z: 3}\nb: {x: 1}", "-a.x;-a.z;-b.x;-c.d", "a: {y: 2}\nb: {}"},
		{"a: {\n  x: 1 # one\n}\n", "a.y=2", "a: {\n  x: 1, # one\n  y: 2\n}\n"},
		{"a: {\n  x: 1, # one\n  y: 2\n}\n", "-a.y", "a: {\n  x: 1 # one\n}\n"},
		{"a: >\n  folded\n  text\nb: |-\n  kept\n", "a=x;c=y", "a: x\nb: |-\n  kept\nc: y\n"},
		{"s:\n  # first\n  one:\n    c: x\n  two: {c: y} # stays\n", "-s.one;-s.two", "s:\n  # first\n  # stays\n"},
		{"k:\n- a # main\n- b # spare\n", "k=[b];k=[b c]", "k:\n# main\n- b # spare\n- c\n"},
		{"k:\n  - a\n  -\n", "k=[a b c]", "k:\n  - a\n  - b\n  - c\n"},
		{"k: [a, b] # c\nl: one\n", "k=[x b c];l=[one two]", "k: [x, b, c] # c\nl: [one, two]\n"},
		{"env: {p: a}", "env.P=b;env.p=", "env: {p: \"\", P: b}"},
		{"a: &x 1\nb: *x\nc: [*x]", "b=2;d=http://h:1/v", "a: &x 1\nb: 2\nc: [*x]\nd: http://h:1/v"},
		{"{\n\t// é\n\t\"a\": \"x\", /* c */\n\t\"b\": [\"y\"],\n}\n", "a=5;c.d=e;-b", "{\n\t// é\n\t\"a\": 5, /* c */\n\t\"c\": {\"d\": \"e\"},\n}\n"},
		{"a: 1\n", "a=x\nb: #y \"", "a: \"x\\nb: #y \\\"\"\n"},
	} {
		if got, err := apply(c.before, c.edits); got != c.after || err != nil {
			t.Errorf("%q with %q\n gave %q, %v\n want %q", c.before, c.edits, got, err, c.after)
		}
	}
}

func TestAnEditThatWouldReachOtherValuesIsRefused(t *testing.T) {
	for _, edits := range []string{"a.x=2", "b.x=2", "b.y=2", "-a", "-b.x"} {
		if got, err := apply("a: &shared {x: 1, z: 1}\nb: *shared\n", edits); !errors.Is(err, ErrLayout) {
			t.Errorf("%s gave %q, %v", edits, got, err)
		}
	}
}
