// Package jsontext changes the text inside a JSON document, and leaves the rest as it was written.
package jsontext

import (
	"bytes"
	"encoding/json"
)

// Change applies change to each string value in valid JSON, decoded. It is told the name of the field
// that the value belongs to, which for a list's items is the list's. Names themselves are left alone.
func Change(data []byte, change func(field, text string) string) []byte {
	var out []byte
	copied := 0
	// One entry for each open object or list: the latest name in it, or that of the list.
	fields := []string{""}
	for at := 0; at < len(data); at++ {
		switch data[at] {
		case '{', '[':
			fields = append(fields, fields[len(fields)-1])
		case '}', ']':
			fields = fields[:max(1, len(fields)-1)]
		case '"':
			start, end := at, endOfString(data, at)
			at = end - 1
			var text string
			if json.Unmarshal(data[start:end], &text) != nil {
				continue
			}
			if bytes.HasPrefix(bytes.TrimLeft(data[end:], " \t\r\n"), []byte(":")) {
				fields[len(fields)-1] = text
			} else if changed := change(fields[len(fields)-1], text); changed != text {
				quoted, _ := json.Marshal(changed) // a string cannot fail
				out = append(append(out, data[copied:start]...), quoted...)
				copied = end
			}
		}
	}
	if copied == 0 {
		return data
	}
	return append(out, data[copied:]...)
}

// endOfString returns the offset after the quote that closes the string at start.
func endOfString(data []byte, start int) int {
	for at := start + 1; at < len(data); at++ {
		switch data[at] {
		case '\\':
			at++
		case '"':
			return at + 1
		}
	}
	return len(data)
}
