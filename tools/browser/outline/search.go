package outline

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"reins/tools"
)

// longestLine is how many characters of a line are shown with something that is on it.
const longestLine = 300

func fold(text string) string { return strings.ToLower(oneLine(text)) }

// Shows reports whether some text is on the page, in any letter case.
func (p *Page) Shows(text string) bool {
	text = fold(text)
	return strings.Contains(fold(p.Root.Text()), text) || slices.ContainsFunc(p.nodes, func(n *Node) bool {
		return n.IsControl() && strings.Contains(fold(n.Name+" "+n.Shown()), text)
	})
}

// Suggests reports whether the page has gained options, or text that begins as what was typed does, since an earlier one.
func (p *Page) Suggests(typed string, earlier *Page) bool {
	const enough = 3
	start := fold(typed)
	if runes := []rune(start); len(runes) > enough && unicode.IsLetter(runes[0]) {
		start = string(runes[:enough])
	}
	known := map[Key]bool{}
	for _, n := range earlier.nodes {
		known[n.Key] = true
	}
	return slices.ContainsFunc(p.nodes, func(n *Node) bool {
		return !known[n.Key] && (n.Role == "option" || start != "" && strings.Contains(fold(n.text), start))
	})
}

// HidesListWith reports whether a list that has an option is tucked away, as it is behind a widget that stands in for it.
func (p *Page) HidesListWith(option string) bool {
	return slices.ContainsFunc(p.nodes, func(n *Node) bool {
		return n.Tag == "select" && !hasRoom(n) && slices.Contains(options(n, false), option)
	})
}

// has reports whether a line has some folded text, also across a link's edges, or among options that were cut off.
func (l Line) has(text string) bool {
	if strings.Contains(fold(l.Text), text) {
		return true
	}
	var plain []string
	for _, n := range l.nodes {
		plain = append(plain, n.text, n.Name)
		if n.Tag == "select" {
			plain = append(plain, options(n, false)...)
		}
	}
	return strings.Contains(fold(strings.Join(plain, " ")), text)
}

// Search returns up to limit of the lines that have some text, each with its neighbours and its offset in the
// page's text, and counts them all.
func (p *Page) Search(lines []Line, text string, limit int) (found string, count int) {
	const longestNeighbour = 120
	text = fold(text)
	var told []string
	lastTold, start := -1, 0
	for i, line := range lines {
		offset := start
		start += len(line.Text) + 1
		if !line.has(text) {
			continue
		}
		count++
		if count > limit {
			continue
		}
		if i-1 > lastTold {
			told = append(told, "  "+tools.Shorten(lines[i-1].Text, longestNeighbour))
		}
		told, lastTold = append(told, fmt.Sprintf("@%d %s%s", offset, excerpt(line.Text, text), p.details(line, text))), i
		if i+1 < len(lines) && !lines[i+1].has(text) {
			told, lastTold = append(told, "  "+tools.Shorten(lines[i+1].Text, longestNeighbour)), i+1
		}
	}
	return strings.Join(told, "\n"), count
}

// excerpt returns a line, or of a long one the sentences around some folded text.
func excerpt(line, text string) string {
	if len(line) <= 2*longestLine {
		return line
	}
	// It begins at a space, as a cut in the middle of a secret would hide the rest from the redactor.
	at := min(max(0, strings.Index(strings.ToLower(line), text)-longestLine/2), len(line))
	if at = strings.LastIndexByte(line[:at], ' '); at <= 0 {
		return tools.Shorten(line, 2*longestLine)
	}
	return "…" + tools.Shorten(line[at:], 2*longestLine)
}

// details adds what the page's text leaves out of a match: a number for plain text, a link's address, a list's options.
func (p *Page) details(line Line, text string) string {
	var details []string
	for _, n := range line.nodes {
		switch {
		case n.Tag == "select":
			matching := slices.DeleteFunc(options(n, false), func(option string) bool { return !strings.Contains(fold(option), text) })
			if len(matching) > 0 {
				details = append(details, fmt.Sprintf("[%d] has %s", p.Ref(n), quote(strings.Join(matching, " | "), longestOptions)))
			}
		case n.Has("href") && strings.Contains(fold(n.Name), text):
			details = append(details, fmt.Sprintf("[%d] leads to %s", p.Ref(n), quote(n.Attribute("href"), longestLine)))
		case n.Tag == "" && !n.generated && strings.Contains(fold(n.text), text):
			details = append(details, fmt.Sprintf("this text is [%d]", p.Ref(n)))
		}
	}
	if len(details) == 0 {
		return ""
	}
	return " (" + strings.Join(slices.Compact(details), "; ") + ")"
}

// List describes nodes, one to a line, each with the words that stand around it.
func (p *Page) List(nodes []*Node) string {
	const most, longestContext = 12, 120
	p.Lines() // so that the controls are numbered in their order
	var told []string
	for _, n := range nodes[:min(most, len(nodes))] {
		line, own := p.Describe(n), n.Text()
		if around := n.Parent.closest(func(above *Node) bool { return above.Text() != own && !above.IsControl() }); around != nil {
			line += " in " + quote(around.Text(), longestContext)
		}
		told = append(told, line)
	}
	if len(nodes) > most {
		told = append(told, fmt.Sprintf("and %d more", len(nodes)-most))
	}
	return strings.Join(told, "\n")
}

// Similar returns the controls and texts that have a name as a part of theirs, or of an option.
func (p *Page) Similar(name string) (found []*Node) {
	name = fold(name)
	for _, n := range p.nodes {
		inFound := len(found) > 0 && found[len(found)-1].contains(n)
		words := n.Name + n.text
		if n.Tag == "select" {
			words += " " + strings.Join(options(n, false), " ")
		}
		if !inFound && n.visible && !n.generated && strings.Contains(fold(words), name) {
			found = append(found, n)
		}
	}
	return found
}
