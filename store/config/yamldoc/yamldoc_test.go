package yamldoc

import (
	"strings"
	"testing"
)

func TestAPastedFilesFaultIsNamed(t *testing.T) {
	for text, want := range map[string]string{
		"```yaml\na: 1\n```\n":    "line 1 is a Markdown fence",
		"a:\n\tb: 1\n":            "line 2 is indented with a tab",
		"a: 1\nb:\u00a02\nc: 3\n": "line 2 has a no-break space",
	} {
		if _, err := Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %q", text, err, want)
		}
	}
}
