package screentext

import (
	"slices"
	"strings"
)

// Missing says what of the text could not be read, or is "" if it is whole.
func (t Text) Missing() string {
	gaps := slices.DeleteFunc(slices.Clone(t.Notes), func(note string) bool { return note == recognizedNote })
	if t.More {
		gaps = append(gaps, "Reading ended before the text did.")
	}
	return strings.Join(gaps, " ")
}
