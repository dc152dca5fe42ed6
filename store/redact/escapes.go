package redact

import (
	"encoding/hex"
	"encoding/json"
	"html"
	"strconv"
	"strings"
)

// maxLayers is how many escapings, one over the other, are undone: a URL inside a JSON string has two.
const maxLayers = 2

// escaping is a way in which programs spell a character by others.
type escaping struct {
	lead byte
	// decode reads the escape that text begins with. Its length is 0 if there is none.
	decode func(text string) (decoded string, length int)
}

var escapings = []escaping{{'%', decodePercent}, {'\\', decodeBackslash}, {'&', decodeEntity}}

// eachReading calls read with text as it stands, and with each kind of escape in it decoded.
// source tells where a part of the reading stands in text.
func eachReading(text string, read func(reading string, source func(span) span)) {
	var descend func(reading string, source func(span) span, layers int)
	descend = func(reading string, source func(span) span, layers int) {
		read(reading, source)
		if layers == maxLayers {
			return
		}
		for _, kind := range escapings {
			if decoded, origins := kind.decodeAll(reading); decoded != reading {
				descend(decoded, func(s span) span { return source(span{origins[s.start], origins[s.end]}) }, layers+1)
			}
		}
	}
	descend(text, func(s span) span { return s }, 0)
}

// decodeAll also returns, for each decoded byte and for the end, its offset in text.
func (e escaping) decodeAll(text string) (string, []int) {
	if strings.IndexByte(text, e.lead) < 0 {
		return text, nil
	}
	var out strings.Builder
	origins := make([]int, 0, len(text)+1)
	for at := 0; at < len(text); {
		piece, length := text[at:at+1], 1
		if text[at] == e.lead {
			if decoded, escapeLength := e.decode(text[at:]); escapeLength > 0 {
				piece, length = decoded, escapeLength
			}
		}
		out.WriteString(piece)
		for range len(piece) {
			origins = append(origins, at)
		}
		at += length
	}
	return out.String(), append(origins, len(text))
}

func decodePercent(text string) (string, int) {
	const length = len("%20")
	if len(text) < length {
		return "", 0
	}
	decoded, err := hex.DecodeString(text[1:length])
	if err != nil {
		return "", 0
	}
	return string(decoded), length
}

// decodeBackslash reads the escapes of Go and of JSON. Before any other character, as in a shell, the backslash is dropped.
func decodeBackslash(text string) (string, int) {
	const surrogatePair = len(`\ud83d\ude00`)
	if char, multibyte, rest, err := strconv.UnquoteChar(text, '"'); err == nil && multibyte {
		return string(char), len(text) - len(rest)
	} else if err == nil {
		return string([]byte{byte(char)}), len(text) - len(rest)
	}
	var pair string
	if len(text) >= surrogatePair && text[1] == 'u' && json.Unmarshal([]byte(`"`+text[:surrogatePair]+`"`), &pair) == nil {
		return pair, surrogatePair
	}
	if len(text) < 2 {
		return "", 0
	}
	return text[1:2], 2
}

func decodeEntity(text string) (string, int) {
	const longest = len("&#x10FFFF;")
	length := strings.IndexByte(text[:min(len(text), longest)], ';') + 1
	if decoded := html.UnescapeString(text[:length]); decoded != text[:length] {
		return decoded, length
	}
	return "", 0
}
