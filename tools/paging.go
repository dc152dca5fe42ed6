package tools

import (
	"fmt"
	"unicode/utf8"
)

// MaxText is how many bytes of text a tool gives back.
const MaxText = 32 << 10

// Page returns the part of text that begins at a byte offset, and says how to get the rest.
func Page(text string, offset int) string {
	if offset >= len(text) && offset > 0 {
		return fmt.Sprintf("[The text has only %d bytes.]", len(text))
	}
	start, end := RuneStart(text, offset), RuneStart(text, min(offset+MaxText, len(text)))
	if end == len(text) {
		return text[start:]
	}
	return text[start:end] + More(end, int64(len(text)))
}

// More returns the note that follows a page that is not the last.
func More(end int, size int64) string {
	return fmt.Sprintf("\n[Cut at byte %d of %d. Call again with offset %[1]d for more.]", end, size)
}

// RuneStart moves an offset back to the start of its character.
func RuneStart[T string | []byte](text T, offset int) int {
	for back := 1; back < utf8.UTFMax && offset > 0 && offset < len(text) && !utf8.RuneStart(text[offset]); back++ {
		offset--
	}
	return offset
}

// Cap cuts text that cannot be asked for page by page, and says so.
func Cap(text string) string {
	if len(text) <= MaxText {
		return text
	}
	return text[:RuneStart(text, MaxText)] + fmt.Sprintf("\n[Cut: only %d of %d bytes are shown.]", MaxText, len(text))
}
