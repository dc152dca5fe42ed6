package desktop

import (
	"strings"
	"testing"
)

func TestOnlyAValueThatWasCutEndsInAnEllipsis(t *testing.T) {
	longest := strings.Repeat("é", MaxValueLength)
	for value, want := range map[string]string{"": "", "short": "short", longest: longest, longest + "x": longest + "…"} {
		if got := ShortenValue(value); got != want {
			t.Errorf("ShortenValue(%q) = %q, want %q", value, got, want)
		}
	}
}
