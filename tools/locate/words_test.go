package locate

import "testing"

func TestWordsMatchOnlyWhole(t *testing.T) {
	for _, c := range []struct {
		words, text string
		told, seen  bool
	}{
		{"saved", "All Saved.", true, true},
		{"saved", "Unsaved", false, false},
		{"Total: 12", "Total:\u00a0 12 EUR", true, true},
		{"Total: 12", "Total: 123", false, false},
		{"12", "12.50", false, false},
		{"50", "12.50", false, false},
		{"Excel 2007-365 (.xlsx)", "Excel 2007–365 (.xlsx)", true, true},
		{"Save as...", "Save as…", true, true},
		{"a.*", "abc", false, false},
		{"保存", "名前を付けて保存する", true, true},
		{"a.xlsx", "a,xIsx", false, true},
		{"long_name.pdf", "long\n_name.pdf", false, true},
		{"fill", "fiii", false, false},
	} {
		told, seen := len(toldWords(c.words).In(c.text)) > 0, len(seenWords(c.words).In(c.text)) > 0
		if told != c.told || seen != c.seen {
			t.Errorf("%q in %q: told %t, seen %t", c.words, c.text, told, seen)
		}
	}
}
