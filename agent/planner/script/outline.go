package script

import (
	"slices"
	"strconv"
	"strings"

	"reins/tools"
)

// Outline is a script as a person reads it before a run.
type Outline struct {
	Steps      []OutlineStep `json:"steps"`
	Parameters []Parameter   `json:"parameters"`
	// Output has the columns of the output table, if there is one.
	Output []string `json:"output"`
	// Notes are sentences on what is allowed, but may not be meant.
	Notes []string `json:"notes"`
}

// OutlineStep is a step in plain words, with a mark for each value that is not known yet.
type OutlineStep struct {
	// Position is 0 for the line that begins an else.
	Position int    `json:"position"`
	Line     int    `json:"line"`
	Depth    int    `json:"depth"`
	Words    string `json:"words"`
}

// Inspect checks all that New does, and needs no desktop to do it.
func Inspect(s Script, o Options) (Outline, error) {
	o.View = tools.NewView(tools.LargestScreen, tools.ScreenPixels)
	if _, err := New(s, o); err != nil {
		return Outline{}, err
	}
	outline := Outline{Parameters: s.Parameters(o.Values), Output: s.OutputColumns(), Notes: s.Notes(o.Values)}
	if s.TakesValues(o.Values) {
		// The words show marks, and so no secret, and hold for every row.
		o.Values, o.Later = Values{}, s.Names()
		s.Params = map[string]*Text{today: nil}
	}
	p, err := unchecked(s, o)
	if err != nil {
		return Outline{}, err
	}
	outline.Steps = p.outline(0, 1, len(p.program))
	return outline, nil
}

// Notes returns those of the script's outline.
func (s Script) Notes(v Values) []string {
	if !s.TakesValues(v) && slices.Contains(s.Names(), today) {
		return []string{"{{today}} is plain text here, as the script has no params. For the date, add the line `params: {}`."}
	}
	return []string{}
}

// outline words the steps from one position to another, with a row's values.
func (p *Planner) outline(row, first, last int) (lines []OutlineStep) {
	beginsElse := map[int]bool{}
	for _, this := range p.program[:last] {
		beginsElse[firstOf(this.Else, 0)] = true
		if this.Position < first {
			continue
		}
		if beginsElse[this.Position] {
			lines = append(lines, OutlineStep{Line: this.Line, Depth: this.depth - 1, Words: "Otherwise"})
		}
		lines = append(lines, OutlineStep{Position: this.Position, Line: this.Line, Depth: this.depth, Words: p.words(row, &this)})
	}
	return lines
}

func (p *Planner) words(row int, this *instruction) string {
	call, _ := p.call(row, this, func(name string) (string, error) { return "{{" + name + "}}", nil })
	words := this.Tool
	// A mark may stand where only a number or a key would pass the check.
	if action, err := p.tools.Decode(call.Tool, call.Args); err == nil {
		words = action.Describe()
	}
	if this.As != "" {
		words = "For {{" + this.As + "}}: " + words // in front, where it cannot be taken for a part of a command
	}
	return words
}

// String returns the step as a line of a list.
func (s OutlineStep) String() string {
	number := "  "
	if s.Position > 0 {
		number = strconv.Itoa(s.Position) + "."
	}
	return strings.Repeat("    ", s.Depth) + number + " " + s.Words
}

// OutputColumns lists the columns of the script's output steps, in the order in which they first stand.
func (s Script) OutputColumns() []string {
	var rows []Cells
	for _, step := range s.All() {
		if step.Tool == Output {
			rows = append(rows, CellsOf(step.Args))
		}
	}
	return ColumnsOf(nil, rows)
}

// ColumnsOf returns known, followed by the other columns that rows have. Like all names, they ignore letter case.
func ColumnsOf(known []string, rows []Cells) []string {
	columns, seen := append([]string{}, known...), map[string]bool{}
	for _, name := range known {
		seen[Fold(name)] = true
	}
	for _, row := range rows {
		for _, cell := range row {
			if name := Fold(cell.Column); !seen[name] {
				columns, seen[name] = append(columns, cell.Column), true
			}
		}
	}
	return columns
}
