package field

import (
	"strings"
	"testing"

	"reins/tools/desktop"
)

// marked reads a field's text in which | is the caret, or [ and ] enclose the selection.
func marked(text string) desktop.Text {
	at := func(mark string) int {
		before, _, _ := strings.Cut(text, mark)
		return len([]rune(strings.ReplaceAll(before, "[", "")))
	}
	held := desktop.Text{Content: strings.NewReplacer("|", "", "[", "", "]", "").Replace(text), Caret: at("|")}
	if strings.Contains(text, "[") {
		held.SelectionStart, held.SelectionEnd = at("["), at("]")
	}
	return held
}

func TestWhatCountsAsADifference(t *testing.T) {
	for name, c := range map[string]struct {
		before, typed, after string
		multiLine, moved     bool
		want                 verdict
	}{
		"as typed":                  {before: "a|z", typed: "Grüße", after: "aGrüße|z", want: same},
		"over a selection":          {before: "[old]", typed: "older", after: "older|", want: same},
		"a mask":                    {before: "(|___) ___", typed: "555123", after: "(555) 123|", want: same},
		"capitals":                  {typed: "de89", after: "DE89|", want: same},
		"curled quotes":             {typed: `say "hi" - 1/2`, after: "say “hi” – ½|", multiLine: true, want: restyled},
		"an editor's capitals":      {typed: "an iPhone", after: "An iPhone|", multiLine: true, want: damaged},
		"a code corrected":          {before: "ABcd |", typed: "ABcd 1", after: "ABcd Abcd 1|", multiLine: true, want: damaged},
		"a shorter indent":          {before: "    |", typed: "} else", after: "} else|", multiLine: true, want: same},
		"a closing tag":             {typed: "<p>", after: "<p>|</p>", multiLine: true, want: same},
		"a slash completed":         {typed: "example.org", after: "example.org[/]", want: same},
		"a unit after the caret":    {before: "[0] cm", typed: "5", after: "5| cm", want: same},
		"selected once it is whole": {typed: "12", after: "[12]", want: same},
		"hidden text":               {typed: "word", after: "••••|", want: same},
		"passed on when full":       {typed: "1234", after: "34|", moved: true, want: same},
		"passed on with no rest":    {typed: "12", after: "|", moved: true, want: same},
		"a completion":              {typed: "Ann", after: "Ann[abel]", want: completed},
		"a longer path":             {typed: "/tmp/a", after: "/tmp/a[-old.txt]", moved: true, want: completed},
		"a padded date":             {typed: "1/2/2024", after: "01/02/2024|", want: unclear},
		"a calculator":              {typed: "10*10=", after: "100|", want: unclear},
		"an editor's insert mode":   {before: "|x", typed: "iinput", after: "input|x", multiLine: true, want: unclear},
		"an editor's command":       {before: "|one\ntwo", typed: "dd", after: "|two", multiLine: true, want: unclear},
		"tags":                      {typed: "red,green", after: "green|", want: unclear},
		"cut":                       {typed: "123456", after: "1234|", want: damaged},
		"cut, after a Tab":          {typed: "123456", after: "1234|", moved: true, want: damaged},
		"refused":                   {before: "12|", typed: "abc", after: "12|", want: damaged},
		"the first keys lost":       {typed: "hello", after: "llo|", want: damaged},
		"letters lost":              {typed: "Grüße", after: "Gre|", multiLine: true, want: damaged},
		"out of order":              {typed: "Thanks👍", after: "Thank👍s|", multiLine: true, want: damaged},
		"corrected":                 {typed: "me (c)", after: "me ©|", multiLine: true, want: damaged},
	} {
		a := attempt{typed: c.typed, before: marked(c.before), after: marked(c.after), multiLine: c.multiLine, moved: c.moved}
		if got, became := a.judge(); got != c.want {
			t.Errorf("%s: got verdict %d, with %q; want %d", name, got, became, c.want)
		}
	}
}

func TestNumbersAreComparedByValue(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"2.5", "2.50 cm"}: true, {"2.5", "2,50"}: true, {"1000", "$1,000.00"}: true, {".5", "0.5"}: true, {"5", "05"}: true,
		{"1.5", "15"}: false, {"-3", "3"}: false, {"250", "25.00"}: false, {"", "0"}: false, {"100", "1"}: false,
		{"12345678901234567", "12345678901234600"}: false,
	} {
		if got := sameNumber(withoutUnit(pair[0]), withoutUnit(pair[1])); got != want {
			t.Errorf("%q and %q: got %t", pair[0], pair[1], got)
		}
	}
}
