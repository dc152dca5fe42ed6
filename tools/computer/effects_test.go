package computer

import (
	"testing"

	"reins/tools"
)

func TestAnActionIsCutWhereItsInputStopped(t *testing.T) {
	at := Place{Here: true}
	for _, c := range []struct {
		whole      tools.Action
		sent       int
		done, rest string
	}{
		{typeText{Text: "é\r\n😀!"}, 2, `Type "é\n"`, `Type "😀!"`},
		{key{Keys: "tab", Repeat: new(5)}, 3, "Press Tab, 3 times", "Press Tab, 2 times"},
		{scroll{Place: at, DY: -3, DX: 4}, 1, "Scroll 1 up at the pointer", "Scroll 2 up and 4 right at the pointer"},
		{scroll{Place: at, DY: 3, DX: -4}, 4, "Scroll 3 down and 1 left at the pointer", "Scroll 3 left at the pointer"},
	} {
		parts := c.whole.(tools.Divisible)
		if done, rest := parts.Part(0, c.sent).Describe(), parts.Part(c.sent, parts.Parts()).Describe(); done != c.done || rest != c.rest {
			t.Errorf("%s became %s, and %s", c.whole.Describe(), done, rest)
		}
	}
	if parts := tools.PartsOf(key{Keys: "a", HoldMS: 500}); parts != 0 {
		t.Errorf("a held key has %d parts", parts)
	}
}
