package outline

import (
	"slices"
	"strings"
)

// meaning is what a control is to a reader: its role and name and, if others share those, the text of its row.
type meaning struct{ role, name, row string }

// followMeanings moves each number to the element that now means what its own did. When an entry of a list is
// removed, many frameworks keep the elements and shift the text through them, and "Remove" would then remove another.
func (r *Refs) followMeanings(now map[meaning]Key) {
	type move struct {
		from, to Key
		number   int
	}
	var moves []move
	for meaning, key := range now {
		if was := r.meanings[meaning]; was != key && r.numbers[was] > 0 {
			moves = append(moves, move{from: was, to: key, number: r.numbers[was]})
		}
	}
	r.retireReused(now)
	for _, m := range moves {
		if displaced := r.numbers[m.to]; displaced > 0 {
			r.keys[displaced-1] = Key{}
		}
		delete(r.numbers, m.from)
	}
	for _, m := range moves {
		r.numbers[m.to], r.keys[m.number-1] = m.number, m.to
	}
	r.meanings = now
}

// retireReused takes the number from each element that now stands in another row, as on a list's next page.
// A row that has only gained or lost some words is the same row.
func (r *Refs) retireReused(now map[meaning]Key) {
	rows := map[Key]string{}
	for meaning, key := range r.meanings {
		rows[key] = meaning.row
	}
	for meaning, key := range now {
		isTypedInto := meaning.role == "textbox" || meaning.role == "spinbutton" // its own value may show in its row
		if number := r.numbers[key]; number > 0 && !isTypedInto && !hasAllWords(rows[key], meaning.row) && !hasAllWords(meaning.row, rows[key]) {
			r.keys[number-1] = Key{}
			delete(r.numbers, key)
		}
	}
}

func hasAllWords(text, of string) bool {
	if text == of {
		return true
	}
	words := map[string]bool{}
	for word := range strings.FieldsSeq(text) {
		words[word] = true
	}
	return !slices.ContainsFunc(strings.Fields(of), func(word string) bool { return !words[word] })
}

// meanings returns the controls that mean something which no other does.
func (p *Page) meanings() map[meaning]Key {
	namesakes := map[meaning][]*Node{}
	for _, n := range p.nodes {
		if n.IsControl() {
			kind := meaning{role: n.Role, name: n.Name}
			if n.Name == "" {
				kind.name = n.Attribute("class")
			}
			namesakes[kind] = append(namesakes[kind], n)
		}
	}
	keys, counts := map[meaning]Key{}, map[meaning]int{}
	for kind, nodes := range namesakes {
		for i, row := range rowsOf(nodes) {
			if row != nil {
				kind.row = row.Text()
			}
			keys[kind] = nodes[i].Key
			counts[kind]++
		}
	}
	for kind, count := range counts {
		if count > 1 {
			delete(keys, kind)
		}
	}
	return keys
}

// rowsOf returns, for each of some namesakes, the largest element that holds it and none of the others. One that is alone gets nil.
func rowsOf(namesakes []*Node) []*Node {
	rows := make([]*Node, len(namesakes))
	if len(namesakes) == 1 {
		return rows
	}
	held := map[*Node]int{}
	for _, n := range namesakes {
		for above := n; above != nil && held[above] < 2; above = above.Parent {
			held[above]++
		}
	}
	for i, n := range namesakes {
		rows[i] = n.closest(func(above *Node) bool { return above.Parent == nil || held[above.Parent] > 1 })
	}
	return rows
}
