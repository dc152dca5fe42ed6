package tools

import (
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestOrdinaryTextStaysAsItIs(t *testing.T) {
	for _, text := range []string{
		"Köln, e\u0301\tx\n", "日本語\u3000です", "می\u200cخواهم", "क्\u200dष", "שלום", "ភាសា\u200bខ្មែរ", "«\u00a0Oui\u202f!\u00a0»",
		"❤\ufe0f", "👩🏽\u200d💻", "🏳\ufe0f\u200d🌈", "1\ufe0f\u20e3", "\ufffd",
	} {
		if got := Readable(text); got != text {
			t.Errorf("%+q is shown as %+q", text, got)
		}
	}
}

func TestWhatCannotBeSeenIsSpelledOut(t *testing.T) {
	for text, want := range map[string]string{
		"r\u200bm": `r\u200bm`, "a\u200db": `a\u200db`, "a\U000e0041": `a\U000e0041`, "a\ufe0f": `a\ufe0f`, "😀\U000e0100": `😀\U000e0100`,
		"❤\ufe0f\ufe0f": "❤\ufe0f" + `\ufe0f`, "ی\u200c\u200c": "ی\u200c" + `\u200c`, "\u3164\u2800\u00ad\u034f": `\u3164\u2800\u00ad\u034f`,
		"a\u00a0#b": `a\u00a0#b`, "\u202e\u2028\ufeff": `\u202e\u2028\ufeff`, "\x1b[2J\r\x9b": `\x1b[2J\r\x9b`,
		"a" + strings.Repeat("\n ", 60) + "b": "a\n[59 empty lines]\n b", "a" + strings.Repeat(" ", 500) + "b": "a [500 spaces or tabs] b",
	} {
		if got := Readable(text); got != want {
			t.Errorf("%+q is shown as %+q, want %+q", text, got, want)
		}
	}
}

func TestQuoteLosesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Repeat("x", 2000) + rapid.String().Draw(t, "text")
		quoted := Quote(text)
		if back, err := strconv.Unquote(quoted); err != nil || back != text {
			t.Fatalf("it reads back as %+q, %v", back, err)
		}
		if Visible(quoted) != quoted {
			t.Fatalf("%+q changes when it is shown again", quoted)
		}
	})
}
