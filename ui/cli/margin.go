package cli

import (
	"io"
	"os"
	"strings"
	"unicode"

	"golang.org/x/term"
	"golang.org/x/text/width"

	"reins/tools"
)

const (
	// quoteMark begins each row that goes on with text from a task.
	quoteMark = "  | "
	tabStop   = 8
)

// screen is the size of a terminal, or zero for a pipe or a file.
type screen struct{ columns, rows int }

func screenOf(w io.Writer) screen {
	file, isFile := w.(*os.File)
	if !isFile {
		return screen{}
	}
	columns, rows, err := term.GetSize(int(file.Fd()))
	if err != nil {
		return screen{}
	}
	return screen{columns, rows}
}

func isTerminal(w io.Writer) bool {
	file, isFile := w.(*os.File)
	return isFile && term.IsTerminal(int(file.Fd()))
}

// margin keeps text that a model, a page or a command wrote away from the left
// edge, so that it cannot pass for one of reins's own lines. It breaks long
// lines itself, since a terminal would continue them at the edge.
type margin struct {
	prefix  string
	columns int // zero breaks no line
	column  int
	midRow  bool
}

// indent returns the next piece of a text, with the prefix before each new row.
func (m *margin) indent(text string) string {
	var out strings.Builder
	for _, r := range tools.Visible(text) {
		if m.midRow && r != '\n' && m.columns > 0 && m.column+cellWidth(r, m.column) > m.columns {
			out.WriteByte('\n')
			m.midRow = false
		}
		if !m.midRow {
			out.WriteString(m.prefix)
			m.column = len(m.prefix)
		}
		out.WriteRune(r)
		m.column += cellWidth(r, m.column)
		m.midRow = r != '\n'
	}
	return out.String()
}

// cellWidth errs on the wide side, as terminals differ and an early break does no harm.
func cellWidth(r rune, column int) int {
	switch kind := width.LookupRune(r).Kind(); {
	case r == '\t':
		return tabStop - column%tabStop
	case unicode.Is(unicode.Mn, r) && !unicode.Is(unicode.Variation_Selector, r):
		return 0
	case kind == width.EastAsianWide || kind == width.EastAsianFullwidth || r > 0xffff:
		return 2
	}
	return 1
}

// hangingIndent lays out a message that begins with reins's own words: every row but its first gets the prefix.
func (s screen) hangingIndent(prefix, text string) string {
	m := margin{prefix: prefix, columns: s.columns, midRow: true}
	return m.indent(text)
}

// indent puts the prefix before every row of text.
func (s screen) indent(prefix, text string) string {
	m := margin{prefix: prefix, columns: s.columns}
	return m.indent(text)
}
