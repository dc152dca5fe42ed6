package browser

import (
	"fmt"
	"runtime"
	"slices"
	"unicode"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp/kb"

	"reins/tools/desktop"
	"reins/tools/keys"
)

// The modifiers, as a key event lists them.
const (
	altBit   = 1
	ctrlBit  = 2
	metaBit  = 4
	shiftBit = 8
)

var modifierBits = map[string]int64{"Alt": altBit, "Control": ctrlBit, "Meta": metaBit, "Shift": shiftBit}

// namedKeys gives the entry in kb.Keys of each key that types no character.
var namedKeys = map[desktop.Key]string{
	desktop.Return: kb.Enter, desktop.KeypadEnter: kb.Enter, desktop.Tab: kb.Tab, desktop.Backspace: kb.Backspace, desktop.Escape: kb.Escape,
	desktop.Delete: kb.Delete, desktop.Insert: kb.Insert, desktop.Home: kb.Home, desktop.End: kb.End, desktop.PageUp: kb.PageUp, desktop.PageDown: kb.PageDown,
	desktop.ArrowLeft: kb.ArrowLeft, desktop.ArrowUp: kb.ArrowUp, desktop.ArrowRight: kb.ArrowRight, desktop.ArrowDown: kb.ArrowDown, desktop.Menu: kb.ContextMenu,
	desktop.Ctrl: kb.Control, desktop.Shift: kb.Shift, desktop.Alt: kb.Alt, desktop.Super: kb.Meta,
}

// editingCommands are what Ctrl or Cmd does with a letter. On macOS the menu bar does that, which the protocol's keys never pass.
var editingCommands = map[string]string{"a": "selectAll", "c": "copy", "x": "cut", "v": "paste", "z": "undo"}

// stroke is one key, as a page is told of it.
type stroke struct {
	key, code string
	// text is what it types, if anything.
	text      string
	number    int64
	modifiers int64
}

// chord is keys to hold down together, the modifiers first.
type chord []stroke

// strokeOf returns the key that types a character on a US keyboard. For any other, only the character is known.
func strokeOf(r rune) stroke {
	known := kb.Keys[r]
	if known == nil || r > unicode.MaxASCII {
		return stroke{key: string(r), text: string(r)}
	}
	s := stroke{key: known.Key, code: known.Code, text: known.Text, number: known.Windows}
	if known.Shift {
		s.modifiers = shiftBit
	}
	return s
}

func namedStroke(key desktop.Key) (s stroke, ok bool) {
	if key >= desktop.F1 && key < desktop.F1+12 {
		const f1 = 0x70
		name := keys.Format([]desktop.Key{key})
		return stroke{key: name, code: name, number: f1 + int64(key-desktop.F1)}, true
	}
	if modifier := key.Modifier(); modifier != 0 {
		key = modifier
	}
	for _, r := range namedKeys[key] {
		known := kb.Keys[r]
		s, ok = stroke{key: known.Key, code: known.Code, number: known.Windows}, true
	}
	if s.key == "Enter" {
		s.text = "\r"
	}
	return s, ok
}

func parseChord(text string) (c chord, err error) {
	parsed, err := keys.Parse(text)
	var held int64
	for _, key := range parsed {
		s, isNamed := namedStroke(key)
		switch {
		case isNamed:
		case !key.IsCharacter():
			return nil, fmt.Errorf("a page cannot be sent %s", keys.Format([]desktop.Key{key}))
		case held == shiftBit:
			s = strokeOf(unicode.ToUpper(key.Rune()))
		default:
			s = strokeOf(key.Rune())
		}
		held |= modifierBits[s.key]
		s.modifiers |= held
		if held&^shiftBit != 0 {
			s.text = ""
		}
		c = append(c, s)
	}
	return c, err
}

func mustParse(text string) chord {
	c, err := parseChord(text)
	if err != nil {
		panic(err) // a mistake in this package, which any of its tests finds
	}
	return c
}

var (
	enter     = mustParse("enter")
	backspace = mustParse("backspace")
	arrowUp   = mustParse("up")
	arrowDown = mustParse("down")
	selectAll = selectAllOn(runtime.GOOS)
)

func selectAllOn(system string) chord {
	if system == "darwin" {
		return mustParse("cmd+a")
	}
	return mustParse("ctrl+a")
}

func (c chord) last() stroke { return c[len(c)-1] }

// activates reports whether the chord may do what a click does.
func (c chord) activates() bool {
	return slices.ContainsFunc(c, func(s stroke) bool { return s.key == "Enter" || s.key == " " }) || len(c) > 1 && c.last().modifiers&altBit != 0
}

func (s stroke) down() input.DispatchKeyEventParams {
	event := input.DispatchKeyEventParams{
		Type: input.DispatchKeyEventTypeKeyDown, Key: s.key, Code: s.code, Text: s.text, UnmodifiedText: s.text, WindowsVirtualKeyCode: s.number, Modifiers: s.modifiers,
	}
	if s.text == "" {
		event.Type = input.DispatchKeyEventTypeRawKeyDown
	}
	if command := editingCommands[s.key]; command != "" && (s.modifiers == ctrlBit || s.modifiers == metaBit) {
		event.Commands = []string{command}
	}
	return event
}

func (s stroke) up() input.DispatchKeyEventParams {
	return input.DispatchKeyEventParams{
		Type: input.DispatchKeyEventTypeKeyUp, Key: s.key, Code: s.code, WindowsVirtualKeyCode: s.number, Modifiers: s.modifiers &^ modifierBits[s.key],
	}
}
