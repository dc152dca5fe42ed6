package atspi

import (
	"cmp"
	"context"
	"image"
	"regexp"
	"slices"
	"strings"

	"reins/tools/desktop"
)

// Read implements desktop.TextReader.
func (r *Reader) Read(ctx context.Context, window desktop.Window, options desktop.ReadOptions) (desktop.Reading, error) {
	w, end, err := r.begin(ctx)
	if err != nil {
		return desktop.Reading{}, err
	}
	defer end()
	w.skipsCells = options.Ref == ""
	v, err := r.look(w, window, options.Ref != "")
	if err != nil {
		return desktop.Reading{}, err
	}
	if len(v.listed) == 0 {
		return desktop.Reading{}, desktop.ErrNoTree // a browser with accessibility turned off has an empty one
	}
	w.visited.Store(0)
	rd := &reading{walk: w, options: options, Reading: desktop.Reading{Rows: map[string]desktop.Rows{}}}
	if options.Ref == "" {
		rd.Text = rd.window(v.window)
	} else {
		at := slices.IndexFunc(v.listed, func(p *part) bool { return p.Ref == options.Ref })
		switch {
		case at < 0:
			return desktop.Reading{}, desktop.ErrNoText
		case v.listed[at].Role == desktop.RolePassword:
			return desktop.Reading{}, desktop.ErrPassword
		}
		rd.Text = rd.text(v.listed[at])
	}
	if w.visited.Load() > maxProseNodes {
		rd.Omitted = "It has too many parts to read all of them."
	}
	return rd.Reading, cmp.Or(rd.failure, w.err())
}

var spaceAtLineEnd = regexp.MustCompile(`(?m) +$`)

// reading is one call of Read. It reads the parts one after another.
type reading struct {
	*walk
	desktop.Reading
	options desktop.ReadOptions
	failure error
}

// window returns a window's text. Where it holds a document, that is all but its alerts: the rest is the application's controls.
func (r *reading) window(root *part) string {
	isContent := func(p *part) bool { return isDocument(p.Role) || p.Role == desktop.RoleTerminal }
	if len(root.outermost(isContent)) == 0 {
		return r.contents(root)
	}
	parts := root.outermost(func(p *part) bool {
		return isContent(p) || isOneOf(p.Role, "alert", "dialog", "info bar", "notification")
	})
	var pieces []desktop.Piece
	for _, p := range parts {
		// Frozen rows and columns are panes of the same sheet as the one at the bottom right.
		isOtherPane := p.Role == "document spreadsheet" && slices.ContainsFunc(parts, func(other *part) bool {
			return other.Role == p.Role && other.Bounds.Min.X+other.Bounds.Min.Y > p.Bounds.Min.X+p.Bounds.Min.Y
		})
		if !isOtherPane {
			pieces = append(pieces, desktop.Piece{Text: r.text(p), Bounds: p.Bounds})
		}
	}
	return desktop.LayOut(pieces, "\n")
}

// outermost returns the parts below p that are wanted, without looking inside those.
func (p *part) outermost(wanted func(*part) bool) (found []*part) {
	for _, child := range p.children {
		if wanted(child) && !child.Bounds.Empty() {
			found = append(found, child)
		} else {
			found = append(found, child.outermost(wanted)...)
		}
	}
	return found
}

// text returns all the text of one part, in view or not.
func (r *reading) text(p *part) string {
	switch {
	case p.Role == desktop.RoleCanvas:
		r.Canvases = append(r.Canvases, p.Bounds)
		return ""
	case p.Role == desktop.RolePassword:
		return ""
	case p.Role == "tab":
		return p.Name
	case p.Role == desktop.RoleTerminal:
		return r.terminal(p)
	case isSheet(p.Role, p.state):
		return r.sheet(p)
	case p.Role == "document text" && p.state&stateManages != 0:
		return r.paragraphs(p)
	case p.Role == "combo box":
		return cmp.Or(p.Value, r.contents(p), p.Name)
	case isOneOf(p.Role, "check box", "radio button"):
		return checkMark(p.Checked) + " " + p.Name
	case p.Role == rolePage:
		return spaceAtLineEnd.ReplaceAllString(r.prose(p.node), "")
	case p.inPage || strings.Contains(p.text, embedded):
		return r.prose(p.node)
	case p.state&stateManages != 0 && isOneOf(p.Role, "table", "tree table", "tree", "list"):
		return r.table(p)
	case p.text != "" && p.Role == desktop.RoleCell:
		return p.text
	case p.text != "":
		whole, _ := r.textOf(p.node, wholeText)
		return unpadded(whole)
	case isOneOf(p.Role, desktop.RoleButton, desktop.RoleField, "status bar"):
		return cmp.Or(r.contents(p), p.Shown())
	case isOneOf(p.Role, "icon", "image") && p.state&stateFocusable == 0:
		return ""
	}
	return cmp.Or(r.contents(p), p.Shown(), r.amount(p))
}

// contents lays out the text of all below a part, without menus and the buttons of tool bars.
func (r *reading) contents(parent *part) string {
	return desktop.LayOut(r.pieces(parent), "\t")
}

func (r *reading) pieces(parent *part) (pieces []desktop.Piece) {
	for _, p := range parent.outermost(func(p *part) bool { return !desktop.IsLayout(p.Role) || p.Role == roleMenuBar }) {
		switch {
		case p.Role == roleMenuBar || p.InToolBar && p.Role == desktop.RoleButton:
		case p.Role == "tab": // GTK puts a page inside its tab
			pieces = slices.Concat(pieces, []desktop.Piece{{Text: p.Name, Bounds: p.Bounds}}, r.pieces(p))
		case r.isLongTable(p.node, p.state):
			// It goes last, or all that stands beside it would come only after its last row.
			pieces = append(pieces, desktop.Piece{Text: r.text(p), Bounds: p.Bounds.Add(image.Pt(0, everywhere.Max.Y))})
		default:
			pieces = append(pieces, desktop.Piece{Text: r.text(p), Bounds: p.Bounds})
		}
	}
	return pieces
}
