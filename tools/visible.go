package tools

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

var (
	spellQuoted = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\t", `\t`)
	spellBreaks = strings.NewReplacer("\n", `\n`, "\t", `\t`)
	emptyLines  = regexp.MustCompile(`\n(?:[ \t]*\n){3,}`)
	wideGaps    = regexp.MustCompile(`[ \t]{80,}|(?: *\t){10,} *`)
)

// Quote shows all of a text in quotes, on one line, with what is invisible spelled out.
func Quote(text string) string { return `"` + Visible(spellQuoted.Replace(text)) + `"` }

// Line is Visible for text that must stay on one line, such as a name.
func Line(text string) string { return Visible(spellBreaks.Replace(text)) }

// Readable is Visible for what a person approves. It also counts long runs of
// blank space in words, as they could push the rest out of sight.
func Readable(text string) string {
	text = emptyLines.ReplaceAllStringFunc(Visible(text), func(run string) string {
		return fmt.Sprintf("\n[%d empty lines]\n", strings.Count(run, "\n")-1)
	})
	return wideGaps.ReplaceAllStringFunc(text, func(run string) string {
		return fmt.Sprintf(" [%d spaces or tabs] ", len(run))
	})
}

// Visible shows all of a text, with its line breaks and tabs. It spells out, as
// in \u200b, each character that cannot be seen or that could hide or reorder others.
func Visible(text string) string {
	var out strings.Builder
	out.Grow(len(text))
	var before rune // zero if the last character was spelled out
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		after, _ := utf8.DecodeRuneInString(text[size:])
		switch {
		case r == utf8.RuneError && size == 1:
			fmt.Fprintf(&out, `\x%02x`, text[0])
			before = 0
		case isSeen(r) || isOrdinarySpelling(before, r, after):
			out.WriteRune(r)
			before = r
		default:
			out.WriteString(strings.Trim(fmt.Sprintf("%+q", r), "'"))
			before = 0
		}
		text = text[size:]
	}
	return out.String()
}

const (
	noBreakSpace       = '\u00a0'
	zeroWidthSpace     = '\u200b'
	nonJoiner          = '\u200c'
	joiner             = '\u200d'
	narrowNoBreakSpace = '\u202f'
	keycap             = '\u20e3'
	blankBraille       = '\u2800'
	ideographicSpace   = '\u3000'
	textStyle          = '\ufe0e'
	emojiStyle         = '\ufe0f'
	objectReplacement  = '\ufffc'
	blankNoteHead      = '\U0001d159'
)

// isSeen reports whether a character leaves a mark, or is the blank space that it seems to be.
func isSeen(r rune) bool {
	switch {
	case r < utf8.RuneSelf:
		return r == '\n' || r == '\t' || unicode.IsPrint(r)
	case r == blankBraille || r == objectReplacement || r == blankNoteHead:
		return false
	case unicode.In(r, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point):
		return false
	}
	return unicode.IsPrint(r) || unicode.Is(unicode.Prepended_Concatenation_Mark, r)
}

var (
	// joiningScripts need the joiner or the non-joiner to spell ordinary words.
	joiningScripts = []*unicode.RangeTable{
		unicode.Arabic, unicode.Syriac, unicode.Mongolian, unicode.Devanagari, unicode.Bengali, unicode.Gurmukhi, unicode.Gujarati,
		unicode.Oriya, unicode.Tamil, unicode.Telugu, unicode.Kannada, unicode.Malayalam, unicode.Sinhala, unicode.Myanmar, unicode.Khmer,
	}
	// unspacedScripts may end a word with a zero-width space.
	unspacedScripts = []*unicode.RangeTable{unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar}
)

// isOrdinarySpelling reports whether an invisible character stands where a
// script or an emoji needs it. Each needs a visible neighbour, so a run of them never passes.
func isOrdinarySpelling(before, r, after rune) bool {
	switch r {
	case joiner, nonJoiner:
		inEmoji := r == joiner && (isSymbol(before) || before == emojiStyle) && isSymbol(after)
		return inEmoji || isSeen(before) && unicode.In(before, joiningScripts...)
	case zeroWidthSpace:
		return unicode.In(before, unspacedScripts...) && unicode.In(after, unspacedScripts...)
	case textStyle, emojiStyle:
		return isSymbol(before) || isSeen(before) && after == keycap
	case ideographicSpace:
		return before >= utf8.RuneSelf && isSeen(before)
	case noBreakSpace, narrowNoBreakSpace:
		// Elsewhere it could pass for the space between two words of a command.
		return before == '«' || isSeen(before) && strings.ContainsRune("»:;!?%€", after)
	}
	return false
}

func isSymbol(r rune) bool {
	return r >= utf8.RuneSelf && r != utf8.RuneError && unicode.IsSymbol(r) && isSeen(r)
}
