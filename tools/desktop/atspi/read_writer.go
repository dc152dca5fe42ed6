package atspi

import (
	"slices"
	"strings"
)

// paragraphs reads a word processor's document. It has as children only the paragraphs in view, but each leads on to its neighbours.
func (r *reading) paragraphs(document *part) string {
	inView := document.outermost(func(p *part) bool { return p.Role == roleParagraph || p.Role == "heading" })
	// Headers, footers and frames lead nowhere, so each paragraph in view may belong to a chain of its own.
	var all []node
	seen := map[node]bool{}
	for _, p := range inView {
		if seen[p.node] {
			continue
		}
		before := r.follow(p.node, flowsFrom, seen)
		slices.Reverse(before)
		all = slices.Concat(all, before, []node{p.node}, r.follow(p.node, flowsTo, seen))
	}
	texts := concurrentMap(all, func(n node) []string {
		text, _ := r.textOf(n, wholeText)
		return []string{text}
	})
	blank := 0
	for i, n := range all {
		if texts[i] == "" && !slices.ContainsFunc(inView, func(p *part) bool { return p.node == n }) {
			blank++
		}
	}
	if mayBeWithheld(len(all)-len(inView), blank) {
		r.omit("Writer gives the text of only a few hundred paragraphs at a time, so %d that are blank here may hold text: save the document, and use read_file.", blank)
	}
	return strings.ReplaceAll(strings.Join(texts, "\n"), embedded, "")
}

// mayBeWithheld reports whether the blank ones among the paragraphs out of view may hold text. Writer keeps the layout
// of a limited number for all its documents together, and gives any other as empty, with no error.
func mayBeWithheld(outOfView, blank int) bool {
	const keptByWriter, unlikelyToAllBeEmpty = 250, 5
	return blank > 0 && outOfView > keptByWriter || blank == outOfView && blank >= unlikelyToAllBeEmpty
}

// follow returns the nodes that a relation leads to, one after another.
func (w *walk) follow(n node, relation uint32, seen map[node]bool) (chain []node) {
	seen[n] = true
	for n = w.related(n, relation); n.exists() && !seen[n] && w.visited.Add(1) <= maxProseNodes; n = w.related(n, relation) {
		seen[n] = true
		chain = append(chain, n)
	}
	return chain
}
