package redact

import (
	"regexp"
	"slices"
	"strings"
)

const (
	// longPart is the length, in bytes, from which any part of a secret is secret wherever it
	// stands, as one line of a private key is. A shorter part could well be ordinary text.
	longPart = 32
	// shortestAtCut is the shortest start or end of a secret that is masked next to a cut.
	shortestAtCut = 4
	// shortestAtEdge is the same at the edges of an excerpt, where there need not be a cut.
	shortestAtEdge = 8
)

// cutSign matches what reins writes where it has left text out: an ellipsis, or a line such as "[Cut at byte 9.]".
var cutSign = regexp.MustCompile(`…|\n\[Cut[^\]\n]*\]\n?`)

// index finds secrets in a time that does not grow with their number: a table may bring thousands.
type index struct {
	values map[string]bool
	// needles are the short secrets whole, and every part of longPart bytes of the long ones.
	needles map[string]bool
	// lengths has those of the needles that begin with each byte.
	lengths [256][]int
	// starts and ends are the secrets' first and last bytes, in each length under longPart.
	starts, ends map[string]bool
}

// add reports whether the secret is new.
func (x *index) add(secret string) bool {
	if x.values == nil {
		x.values, x.needles, x.starts, x.ends = map[string]bool{}, map[string]bool{}, map[string]bool{}, map[string]bool{}
	}
	if x.values[secret] {
		return false
	}
	x.values[secret] = true
	for _, spelling := range spellings(secret) {
		length := min(len(spelling), longPart)
		for at := 0; at+length <= len(spelling); at++ {
			x.needles[spelling[at:at+length]] = true
			if lengths := &x.lengths[spelling[at]]; !slices.Contains(*lengths, length) {
				*lengths = append(*lengths, length)
			}
		}
		for part := 1; part < length; part++ {
			x.starts[spelling[:part]] = true
			x.ends[spelling[len(spelling)-part:]] = true
		}
	}
	return true
}

// spellings returns a secret with its white space as typing, a terminal, a title and a web form change it.
func spellings(secret string) []string {
	lines := strings.ReplaceAll(secret, "\r\n", "\n")
	all := []string{
		secret, strings.TrimSpace(lines), strings.ReplaceAll(lines, "\n", "\r\n"),
		strings.Join(strings.Fields(secret), " "), strings.ReplaceAll(secret, " ", "+"),
	}
	slices.Sort(all)
	return slices.DeleteFunc(slices.Compact(all), func(spelling string) bool { return spelling == "" })
}

// search returns where text holds a secret, or what a cut has left of one. The spans may overlap.
func (x *index) search(text string, excerpt bool) (found []span) {
	if x.needles == nil {
		return nil
	}
	for at := range len(text) {
		for _, length := range x.lengths[text[at]] {
			if at+length <= len(text) && x.needles[text[at:at+length]] {
				found = append(found, span{at, at + length})
			}
		}
	}
	aroundCut := func(before, after, shortest int) {
		if length := x.startAtEnd(text[:before]); length >= shortest {
			found = append(found, span{before - length, before})
		}
		if length := x.endAtStart(text[after:]); length >= shortest {
			found = append(found, span{after, after + length})
		}
	}
	if strings.Contains(text, "…") || strings.Contains(text, "\n[Cut") {
		for _, cut := range cutSign.FindAllStringIndex(text, -1) {
			aroundCut(cut[0], cut[1], shortestAtCut)
		}
	}
	if excerpt {
		aroundCut(len(text), 0, shortestAtEdge)
	}
	return found
}

// startAtEnd returns how many of text's last bytes are the start of a secret.
func (x *index) startAtEnd(text string) int {
	length := min(len(text), longPart)
	for length > 0 && !x.starts[text[len(text)-length:]] {
		length--
	}
	return length
}

// endAtStart returns how many of text's first bytes are the end of a secret.
func (x *index) endAtStart(text string) int {
	length := min(len(text), longPart)
	for length > 0 && !x.ends[text[:length]] {
		length--
	}
	return length
}
