package tools

import (
	"fmt"
	"unicode/utf8"
)

// Value is what a call yields for a script to keep, without the remarks that its words have for a reader.
type Value struct {
	Text string
	// Flaw says why Text is not the whole value, or is "". A flawed value is never kept.
	Flaw string
}

// Valued is an action whose result may have a value. It is asked before the action runs.
type Valued interface{ HasValue() bool }

// MayHaveValue reports whether any call of the tool has one.
func (t Tool) MayHaveValue() bool {
	action, _ := t.decode([]byte("{}")) // only its type matters
	_, valued := action.(Valued)
	return valued
}

// TooLong is the flaw of a value that does not fit a result.
var TooLong = fmt.Sprintf("it is longer than %d KiB", MaxText>>10)

// ValueOf returns all of a text as a value.
func ValueOf(text string) *Value {
	switch {
	case len(text) > MaxText:
		return &Value{Flaw: TooLong}
	case !utf8.ValidString(text):
		return &Value{Flaw: "it is not UTF-8 text"}
	}
	return &Value{Text: text}
}

// Paged returns a result that shows one page of a text, and has all of it from the offset on as its value.
func Paged(text string, offset int) Result {
	return Result{Text: Page(text, offset), Value: ValueOf(text[RuneStart(text, min(offset, len(text))):])}
}

// Capped returns a result that shows as much of a text as fits, and has all of it as its value.
func Capped(text string) Result { return Result{Text: Cap(text), Value: ValueOf(text)} }
