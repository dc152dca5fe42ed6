// Package redact keeps secrets out of text that is logged, shown or sent to a
// model. It finds a secret as it is, escaped for a URL, a string or a page, and
// in part where a length limit has cut it.
package redact

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"reins/store/jsontext"
)

// Mark stands in the place of a secret.
const Mark = "[secret]"

// Redactor knows a growing set of secrets. Its zero value knows none, and any goroutine may use it.
type Redactor struct {
	parent *Redactor // nil, or one whose secrets count here too

	mu      sync.RWMutex
	secrets []string
	index   index
}

// New returns a redactor of the given secrets.
func New(secrets ...string) *Redactor {
	r := new(Redactor)
	r.Add(secrets...)
	return r
}

// Child returns a redactor that knows all that r knows, now and later. What is added to it stays its own.
func (r *Redactor) Child(secrets ...string) *Redactor {
	child := New(secrets...)
	child.parent = r
	return child
}

// Add makes values secret, and returns those that were not yet.
func (r *Redactor) Add(values ...string) (added []string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, value := range values {
		if value != "" && r.index.add(value) {
			added = append(added, value)
		}
	}
	r.secrets = append(r.secrets, added...)
	return added
}

// Secrets lists what was added to r itself.
func (r *Redactor) Secrets() []string {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return slices.Clone(r.secrets)
}

// Text replaces each secret in text with Mark.
func (r *Redactor) Text(text string) string { return replace(text, r.find(text, false)) }

// Excerpt is Text for what may be a piece of something longer, such as a page of a file,
// and may therefore begin or end inside a secret.
func (r *Redactor) Excerpt(text string) string { return replace(text, r.find(text, true)) }

// HasMark reports whether text holds Mark, escaped or not.
func HasMark(text string) (found bool) {
	eachReading(text, func(reading string, _ func(span) span) { found = found || strings.Contains(reading, Mark) })
	return found
}

// JSON applies mask to the values in valid JSON. An inline image is left alone, as its letters are no text.
func JSON(data []byte, mask func(string) string) []byte {
	return jsontext.Change(data, func(field, text string) string {
		if strings.EqualFold(field, "image") && strings.HasPrefix(text, "data:image/") {
			return text
		}
		return mask(text)
	})
}

// span is a range of bytes in a text.
type span struct{ start, end int }

// find returns where the secrets are, in order and with no overlaps.
func (r *Redactor) find(text string, excerpt bool) []span {
	var found []span
	eachReading(text, func(reading string, source func(span) span) {
		for known := r; known != nil; known = known.parent {
			known.mu.RLock()
			for _, hit := range known.index.search(reading, excerpt) {
				found = append(found, source(hit))
			}
			known.mu.RUnlock()
		}
	})
	slices.SortFunc(found, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	var merged []span
	for _, next := range found {
		if insideMark(text, next) {
			continue
		}
		next = wholeCharacters(text, next)
		if last := len(merged) - 1; last >= 0 && next.start < merged[last].end {
			merged[last].end = max(merged[last].end, next.end)
		} else {
			merged = append(merged, next)
		}
	}
	return merged
}

// insideMark keeps a password such as "secret" from being found again in text that is masked already.
func insideMark(text string, s span) bool {
	from, to := max(0, s.end-len(Mark)), min(len(text), s.start+len(Mark))
	return from < to && strings.Contains(text[from:to], Mark)
}

func wholeCharacters(text string, s span) span {
	for s.start > 0 && !utf8.RuneStart(text[s.start]) {
		s.start--
	}
	for s.end < len(text) && !utf8.RuneStart(text[s.end]) {
		s.end++
	}
	return s
}

func replace(text string, spans []span) string {
	if len(spans) == 0 {
		return text
	}
	var out strings.Builder
	copied := 0
	for _, s := range spans {
		out.WriteString(text[copied:s.start])
		out.WriteString(Mark)
		copied = s.end
	}
	out.WriteString(text[copied:])
	return out.String()
}
