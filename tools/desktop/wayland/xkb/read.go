package xkb

import (
	"errors"
	"regexp"
	"strconv"
	"strings"

	"reins/tools/desktop"
)

var (
	codeLine   = regexp.MustCompile(`<([^>]+)>\s*=\s*(\d+);`)
	keyBlock   = regexp.MustCompile(`key <([^>]+)>\s*\{([^;]*)\};`)
	groupsList = regexp.MustCompile(`(?:^\s*|symbols\[\w+\]\s*=\s*)\[([^\]]*)\]`)
	// laterGroupLine is a key's symbols, type or actions, or a name, for any layout but the first.
	laterGroupLine = regexp.MustCompile(`(?m)^[ \t]*\w+\[(?:Group)?[2-9]\]\s*=.*\n`)
	lastComma      = regexp.MustCompile(`,(\s*\};)`)
)

// Compiled is a keymap as a compositor hands it out.
type Compiled struct {
	// Symbols is the body of its xkb_symbols section, with the person's options worked in. It has only
	// the first layout, as newer versions of xkbcommon refuse a layout file that defines several.
	Symbols string
	// groups has the strokes of each layout that the person can switch to.
	groups [4]map[desktop.Key]desktop.Stroke
}

// Read finds the keys that need no modifier, and the characters that need at most Shift.
func Read(keymap string) (*Compiled, error) {
	head, section, _ := strings.Cut(keymap, "xkb_symbols")
	_, section, _ = strings.Cut(section, "{")
	body, _, whole := strings.Cut(section, "\n};")
	if !whole {
		return nil, errors.New("the compositor's keymap has no symbols")
	}
	const xOffset = 8
	codes := map[string]uint32{}
	head, _, _ = strings.Cut(head, "xkb_types")
	for _, line := range codeLine.FindAllStringSubmatch(head, -1) {
		if code, err := strconv.ParseUint(line[2], 10, 16); err == nil && code > xOffset {
			codes[line[1]] = uint32(code) - xOffset
		}
	}
	c := &Compiled{Symbols: lastComma.ReplaceAllString(laterGroupLine.ReplaceAllString(body, ""), "$1")}
	plain, shifted := [4]map[desktop.Key]uint32{{}, {}, {}, {}}, [4]map[desktop.Key]uint32{{}, {}, {}, {}}
	for _, block := range keyBlock.FindAllStringSubmatch(body, -1) {
		code, lists := codes[block[1]], groupsList.FindAllStringSubmatch(block[2], -1)
		for group := 0; group < len(c.groups) && code != 0 && len(lists) > 0; group++ {
			first, rest, _ := strings.Cut(lists[group%len(lists)][1], ",")
			second, _, _ := strings.Cut(rest, ",")
			if key := symbol(first); plain[group][key] == 0 && (!key.IsCharacter() || isTypewriter(code)) {
				plain[group][key] = code
			}
			if key := symbol(second); shifted[group][key] == 0 && key.IsCharacter() && isTypewriter(code) {
				shifted[group][key] = code
			}
		}
	}
	for group := range c.groups {
		c.groups[group] = strokes(plain[group], shifted[group])
	}
	return c, nil
}

// isTypewriter is false for the keypad, whose second level hangs on NumLock.
func isTypewriter(code uint32) bool { return code <= 53 || code == 57 || code == 86 }

func strokes(plain, shifted map[desktop.Key]uint32) map[desktop.Key]desktop.Stroke {
	all := map[desktop.Key]desktop.Stroke{}
	for key, code := range shifted {
		if shift := plain[desktop.Shift]; shift != 0 {
			all[key] = desktop.Stroke{Code: code, Shift: shift}
		}
	}
	for key, code := range plain {
		all[key] = desktop.Stroke{Code: code}
	}
	delete(all, 0)
	return all
}

// symbol returns 0 for a name that reins has no key for.
func symbol(name string) desktop.Key {
	name = strings.TrimSpace(name)
	if digits, isNumber := strings.CutPrefix(name, "0x"); isNumber {
		value, _ := strconv.ParseUint(digits, 16, 32)
		return desktop.Key(value)
	}
	return byName[name]
}

// Stroke says how to press a key in one of the layouts, with CapsLock off.
func (c *Compiled) Stroke(group uint32, key desktop.Key) (desktop.Stroke, bool) {
	stroke, has := c.groups[group%uint32(len(c.groups))][key]
	return stroke, has
}
