//go:build linux

package x11

import (
	"sync"

	"reins/tools/desktop"
)

// legacyRuns has the characters of the keysyms that are older than Unicode, which most layouts still use, as the X
// protocol's appendix on keysyms assigns them. Each text begins at its keysym, and _ stands for one that is not assigned.
var legacyRuns = map[desktop.Key]string{
	0x01a1: "Ą˘Ł_ĽŚ__ŠŞŤŹ_ŽŻ_ą˛ł_ľśˇ_šşťź˝žżŔ__Ă_ĹĆ_Č_Ę_Ě__ĎĐ",
	0x01d1: "ŃŇ__Ő__ŘŮ_Ű__Ţ_ŕ__ă_ĺć_č_ę_ě__ďđńň__ő__řů_ű__ţ˙",
	0x02a1: "Ħ____Ĥ__İ_ĞĴ____ħ____ĥ__ı_ğĵ",
	0x02c5: "ĊĈ",
	0x02d5: "Ġ__Ĝ____ŬŜ",
	0x02e5: "ċĉ",
	0x02f5: "ġ__ĝ____ŭŝ",
	0x03a2: "ĸŖ_ĨĻ___ĒĢŦ",
	0x03b3: "ŗ_ĩļ___ēģŧŊ_ŋĀ",
	0x03c7: "Į____Ė__Ī_ŅŌĶ_____Ų___ŨŪ_ā",
	0x03e7: "į____ė__ī_ņōķ_____ų___ũū",
	0x047e: "‾",
	0x04a1: "。「」、・ヲァィゥェォャュョッーアイウエオカキクケコサシスセソタチツテトナニヌネノハヒフヘホマミ",
	0x04d1: "ムメモヤユヨラリルレロワン゛゜",
	0x05ac: "،",
	0x05bb: "\u061b___\u061f_\u0621\u0622\u0623\u0624\u0625\u0626\u0627\u0628\u0629\u062a\u062b\u062c\u062d\u062e\u062f\u0630\u0631\u0632\u0633\u0634\u0635\u0636\u0637\u0638\u0639\u063a_____\u0640\u0641\u0642\u0643\u0644\u0645\u0646\u0647\u0648\u0649\u064a",
	0x05eb: "\u064b\u064c\u064d\u064e\u064f\u0650\u0651\u0652",
	0x06a1: "ђѓёєѕіїјљњћќґўџ№ЂЃЁЄЅІЇЈЉЊЋЌҐЎЏюабцдефгхийклмноп",
	0x06d1: "ярстужвьызшэщчъЮАБЦДЕФГХИЙКЛМНОПЯРСТУЖВЬЫЗШЭЩЧЪ",
	0x07a1: "ΆΈΉΊΪ_ΌΎΫ_Ώ__΅―_άέήίϊΐόύϋΰώ_____ΑΒΓΔΕΖΗΘΙΚΛΜΝΞΟΠ",
	0x07d1: "ΡΣ_ΤΥΦΧΨΩ",
	0x07e1: "αβγδεζηθικλμνξοπρσςτυφχψω",
	0x0aa1: "\u2003\u2002\u2004\u2005\u2007\u2008\u2009\u200a—–_␣_…‥⅓⅔⅕⅖⅗⅘⅙⅚℅__‒〈.〉____⅛⅜⅝⅞__™☓_◁▷○▯‘",
	0x0ad1: "’“”℞‰′″_✝_▬◀▶●▮◦▫▭△▽☆•▪▲▼☜☞♣♦♥_✠†‡✓✗♯♭♂♀☎⌕℗‸‚„",
	0x0ba3: "<__>_∨∧",
	0x0bc0: "¯_⊤∩⌊_____∘_⎕_⊥○___⌈__∪_⊃_⊂_⊣",
	0x0bfc: "⊢",
	0x0cdf: "‗\u05d0\u05d1\u05d2\u05d3\u05d4\u05d5\u05d6\u05d7\u05d8\u05d9\u05da\u05db\u05dc\u05dd\u05de\u05df\u05e0\u05e1\u05e2\u05e3\u05e4\u05e5\u05e6\u05e7\u05e8\u05e9\u05ea",
	0x0da1: "กขฃคฅฆงจฉชซฌญฎฏฐฑฒณดตถทธนบปผฝพฟภมยรฤลฦวศษสหฬอฮฯะ",
	0x0dd1: "\u0e31าำ\u0e34\u0e35\u0e36\u0e37\u0e38\u0e39\u0e3a____฿เแโใไๅๆ\u0e47\u0e48\u0e49\u0e4a\u0e4b\u0e4c\u0e4d__๐๑๒๓๔๕๖๗๘๙",
	0x0ea1: "ㄱㄲㄳㄴㄵㄶㄷㄸㄹㄺㄻㄼㄽㄾㄿㅀㅁㅂㅃㅄㅅㅆㅇㅈㅉㅊㅋㅌㅍㅎㅏㅐㅑㅒㅓㅔㅕㅖㅗㅘㅙㅚㅛㅜㅝㅞㅟㅠ",
	0x0ed1: "ㅡㅢㅣᆨᆩᆪᆫᆬᆭᆮᆯᆰᆱᆲᆳᆴᆵᆶᆷᆸᆹᆺᆻᆼᆽᆾᆿᇀᇁᇂㅭㅱㅸㅿㆁㆄㆆㆍㆎᇫᇰᇹ____₩",
	0x13bc: "ŒœŸ",
	0x20ac: "€",
}

// sameKeys maps each keysym that has a more usual equal to that one.
var sameKeys = sync.OnceValue(func() map[desktop.Key]desktop.Key {
	const lineFeed, leftTab, keypadHome, keypadInsert, keypadDelete, keypadEqual = 0xff0a, 0xfe20, 0xff95, 0xff9e, 0xff9f, 0xffbd
	same := map[desktop.Key]desktop.Key{
		lineFeed: desktop.Return, leftTab: desktop.Tab, desktop.KeypadEnter: desktop.Return, keypadInsert: desktop.Insert, keypadDelete: desktop.Delete, keypadEqual: '=',
	}
	for i := range desktop.End - desktop.Home + 1 {
		same[keypadHome+i] = desktop.Home + i
	}
	for i, r := range "*+,-./0123456789" {
		same[desktop.KeypadMultiply+desktop.Key(i)] = desktop.KeyFor(r)
	}
	for first, run := range legacyRuns {
		for i, r := range []rune(run) {
			if r != '_' {
				same[first+desktop.Key(i)] = desktop.KeyFor(r)
			}
		}
	}
	return same
})

// usualKey gives each character and each key of the keypad one form.
func usualKey(key desktop.Key) desktop.Key {
	if same, found := sameKeys()[key]; found {
		return same
	}
	if key>>24 == 1 {
		return desktop.KeyFor(key.Rune())
	}
	return key
}
