package xkb

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"reins/tools/desktop"
)

// Newer versions of libxkbcommon write keysyms and groups as numbers.
const mixedKeymap = `xkb_keymap {
xkb_keycodes "(unnamed)" {
	minimum = 8;
	<AE01> = 10;
	<AD01> = 24;
	<AD02> = 25;
	<LFSH> = 50;
	<CAPS> = 66;
	<KP1> = 87;
	alias <LatQ> = <AD01>;
};
xkb_types "(unnamed)" {
};
xkb_symbols "(unnamed)" {
	key <AE01> {
		type[Group1]= "FOUR_LEVEL",
		symbols[Group1]= [ ampersand, 1, at ],
		symbols[Group2]= [ 1, exclam ]
	};
	key <AD01> { symbols[1]= [ 0x00000061, 0x00000041 ], symbols[2]= [ 0x000006ca, 0x000006ea ] };
	key <AD02> { [ dead_circumflex, hyphen ] };
	key <LFSH> { [ Shift_L ] };
	key <CAPS> { [ Control_L, Caps_Lock ] };
	key <KP1> { [ KP_End, 7 ] };
};
};`

func TestEachNamedKeyCanBeRead(t *testing.T) {
	for key := range Named {
		if !slices.Contains(slices.Collect(maps.Values(byName)), key) {
			t.Errorf("the key %#x has no name", key)
		}
	}
}

func TestReadFindsOnlyWhatShiftCanReach(t *testing.T) {
	compiled, err := Read(mixedKeymap)
	if err != nil {
		t.Fatal(err)
	}
	var none desktop.Stroke
	for _, c := range []struct {
		group uint32
		key   desktop.Key
		want  desktop.Stroke
	}{
		{0, '&', desktop.Stroke{Code: 2}}, {0, '1', desktop.Stroke{Code: 2, Shift: 42}}, {1, '1', desktop.Stroke{Code: 2}},
		{0, 'A', desktop.Stroke{Code: 16, Shift: 42}}, {1, desktop.Ctrl, desktop.Stroke{Code: 58}},
		{1, 'a', none}, {0, '@', none}, {0, '^', none}, {0, '-', none}, {0, '7', none}, {0, desktop.CapsLock, none},
	} {
		if got, has := compiled.Stroke(c.group, c.key); got != c.want || has != (c.want != none) {
			t.Errorf("layout %d, key %#x: got %v, want %v", c.group, c.key, got, c.want)
		}
	}
	if _, err := Read(mixedKeymap[:len(mixedKeymap)/2]); err == nil {
		t.Error("half a keymap was taken")
	}
}

func TestSymbolsHoldOnlyTheFirstLayout(t *testing.T) {
	compiled, err := Read(`xkb_symbols "two" {
	name[1]="French";
	name[Group2]="Russian";
	key <AD01> {
		type[1]= "FOUR_LEVEL",
		type[2]= "ALPHABETIC",
		symbols[1]= [ 0x61, 0x41 ],
		symbols[2]= [ 0x6ca, 0x6ea ]
	};
	key <LFSH> { [ Shift_L ] };
};`)
	if err != nil {
		t.Fatal(err)
	}
	const want = `name[1]="French"; key <AD01> { type[1]= "FOUR_LEVEL", symbols[1]= [ 0x61, 0x41 ] }; key <LFSH> { [ Shift_L ] };`
	if got := strings.Join(strings.Fields(compiled.Symbols), " "); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
