// Package keys reads key names and chords as people and models spell them.
package keys

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"reins/tools/desktop"
	"reins/tools/spelling"
)

// longestChord is more keys than two hands can hold.
const longestChord = 10

// Parse reads a chord such as "ctrl+shift+t". Modifiers come first in the result.
func Parse(chord string) ([]desktop.Key, error) {
	if chord == " " {
		return []desktop.Key{' '}, nil
	}
	var modifiers, others []desktop.Key
	rest := strings.TrimSpace(chord)
	if rest == "" {
		return nil, errors.New("no key is named")
	}
	for more := true; more; {
		rest = strings.TrimSpace(rest)
		if rest == "" {
			return nil, fmt.Errorf("%q ends in +: write the plus key as ctrl++ or ctrl+plus", chord)
		}
		// A name's first character is never a separator, so "ctrl++" ends in the plus key.
		tail, after, found := strings.Cut(rest[1:], "+")
		key, err := parseName(strings.TrimSpace(rest[:1] + tail))
		switch {
		case err != nil:
			return nil, err
		case slices.Contains(modifiers, key) || slices.Contains(others, key):
			return nil, fmt.Errorf("%q names a key twice: use repeat to press it again", chord)
		case len(modifiers)+len(others) == longestChord:
			return nil, fmt.Errorf("a chord has at most %d keys", longestChord)
		case key.Modifier() != 0:
			modifiers = append(modifiers, key)
		default:
			others = append(others, key)
		}
		rest, more = after, found
	}
	return append(modifiers, others...), nil
}

func parseName(name string) (desktop.Key, error) {
	if r, size := utf8.DecodeRuneInString(name); size == len(name) && r != utf8.RuneError && unicode.IsGraphic(r) {
		return desktop.KeyFor(unicode.ToLower(r)), nil
	}
	plain := separators.Replace(strings.ToLower(name))
	if key, ok := byName[plain]; ok {
		return key, nil
	}
	if head, _, joined := strings.Cut(strings.NewReplacer("-", " ").Replace(strings.ToLower(name)), " "); joined && byName[head].Modifier() != 0 {
		return 0, fmt.Errorf("unknown key %q: join keys with +, as in ctrl+s", name)
	}
	if nearest := spelling.Nearest(plain, allNames); nearest != "" {
		return 0, fmt.Errorf("unknown key %q: did you mean %q?", name, nearest)
	}
	return 0, fmt.Errorf("unknown key %q: use one character or a name such as enter, tab, left or f5, and `type` for text", name)
}

var separators = strings.NewReplacer("_", "", "-", "", " ", "")

// Format writes a chord for people to read, such as "Ctrl+Alt+Esc".
func Format(chord []desktop.Key) string {
	parts := make([]string, len(chord))
	for i, key := range chord {
		if names, ok := named[key]; ok && key > '~' || key == ' ' {
			parts[i] = strings.ToUpper(names[0][:1]) + names[0][1:]
		} else {
			parts[i] = strings.ToUpper(string(key.Rune()))
		}
	}
	return strings.Join(parts, "+")
}
