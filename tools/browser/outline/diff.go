package outline

import (
	"fmt"
	"slices"
	"sort"
	"strings"

	"reins/tools"
)

// Diff returns the lines that are new, after "+", and a few of those that have gone, after "-". It is empty if none differ.
// A line that is new in its place comes with the one before it.
func Diff(before, after []Line) string {
	const mostRemoved, longestExcerpt = 6, 100
	var told []string
	removed, nextBefore, nextAfter := 0, 0, 0
	stillThere := controlsOf(after)
	for _, same := range append(unchanged(before, after), pair{len(before), len(after)}) {
		gone, added := before[nextBefore:same.before], after[nextAfter:same.after]
		changedInPlace := len(added) > 0 && len(gone) > 0 && added[0].hasAny(controlsOf(gone))
		if len(added) > 0 && nextAfter > 0 && !changedInPlace {
			told = append(told, "  "+tools.Shorten(after[nextAfter-1].Text, longestExcerpt))
		}
		for _, line := range gone {
			if line.hasAny(stillThere) {
				continue // its new form is told
			}
			removed++
			if removed <= mostRemoved {
				told = append(told, "- "+tools.Shorten(line.Text, longestExcerpt))
			}
		}
		for _, line := range added {
			told = append(told, "+ "+line.Text)
		}
		nextBefore, nextAfter = same.before+1, same.after+1
	}
	if removed > mostRemoved {
		told = append(told, fmt.Sprintf("- and %d more lines", removed-mostRemoved))
	}
	return strings.Join(told, "\n")
}

func controlsOf(lines []Line) map[int]bool {
	refs := map[int]bool{}
	for _, line := range lines {
		for _, ref := range line.refs {
			refs[ref] = true
		}
	}
	return refs
}

func (l Line) hasAny(controls map[int]bool) bool {
	return slices.ContainsFunc(l.refs, func(ref int) bool { return controls[ref] })
}

// pair is the two places of one line.
type pair struct{ before, after int }

// unchanged returns a long run of lines that both texts have in the same order, in n log n time.
// Each line is paired with an equal one, and of those pairs the longest rising sequence is kept.
func unchanged(before, after []Line) []pair {
	// Equal ends are paired first, so that a line which is there many times is paired with its own copy.
	tail := 0
	for tail < min(len(before), len(after)) && before[len(before)-1-tail].Text == after[len(after)-1-tail].Text {
		tail++
	}
	places := map[string][]int{}
	for i, line := range before[:len(before)-tail] {
		places[line.Text] = append(places[line.Text], i)
	}
	type link struct {
		pair
		previous *link
	}
	var ends []*link // ends[n] ends the best sequence of n+1 pairs so far
	for i, line := range after[:len(after)-tail] {
		left := places[line.Text]
		if len(left) == 0 {
			continue
		}
		places[line.Text] = left[1:]
		next := &link{pair: pair{left[0], i}}
		length := sort.Search(len(ends), func(n int) bool { return ends[n].before > next.before })
		if length > 0 {
			next.previous = ends[length-1]
		}
		if length == len(ends) {
			ends = append(ends, nil)
		}
		ends[length] = next
	}
	pairs := make([]pair, len(ends))
	if len(ends) > 0 {
		for i, last := len(ends)-1, ends[len(ends)-1]; last != nil; i, last = i-1, last.previous {
			pairs[i] = last.pair
		}
	}
	for ; tail > 0; tail-- {
		pairs = append(pairs, pair{len(before) - tail, len(after) - tail})
	}
	return pairs
}
