package redact

// Stream masks text that arrives in pieces, none of which need hold a whole secret. One goroutine uses it at a time.
type Stream struct {
	redactor *Redactor
	held     string
}

// Stream starts a text.
func (r *Redactor) Stream() *Stream { return &Stream{redactor: r} }

// Write takes the next piece, and returns what can be shown. It holds back an end that a secret could go on from.
func (s *Stream) Write(piece string) string {
	text := s.held + piece
	safe := len(text)
	eachReading(text, func(reading string, source func(span) span) {
		for known := s.redactor; known != nil; known = known.parent {
			known.mu.RLock()
			safe = min(safe, source(span{len(reading) - known.index.startAtEnd(reading), len(reading)}).start)
			known.mu.RUnlock()
		}
	})
	spans := s.redactor.find(text, false)
	// A long secret is found by its parts, so one that reaches the end may be unfinished.
	for len(spans) > 0 && (spans[len(spans)-1].end > safe || spans[len(spans)-1].end == len(text)) {
		safe = min(safe, spans[len(spans)-1].start)
		spans = spans[:len(spans)-1]
	}
	s.held = text[safe:]
	return replace(text[:safe], spans)
}

// Close returns what was held back.
func (s *Stream) Close() string {
	rest := s.redactor.Excerpt(s.held)
	s.held = ""
	return rest
}
