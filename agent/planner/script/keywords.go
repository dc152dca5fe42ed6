package script

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"reins/hitl"
	"reins/tools"
	"reins/tools/condition"
)

// The steps that only a script has. Each is a tool, so that it is logged, timed and allowed like any other step.
const (
	If     = "if"
	Repeat = "repeat"
	Expect = "expect"
	Output = "output"
)

const (
	// ifGrace and repeatGrace are how long something may take to appear on a screen that has settled.
	ifGrace     = 2 * time.Second
	repeatGrace = 500 * time.Millisecond
	expectLimit = 10 * time.Second
	maxWaitMS   = 24 * 60 * 60 * 1000
	maxRounds   = 100_000
)

var keywords = tools.Registry{
	withLists(conditionTool[branch](If, "Take the steps under then if a condition holds, and otherwise those under else."), "then", "else"),
	withLists(conditionTool[loop](Repeat, "Take the steps again and again until a condition holds. Reaching max is a failure."), "steps"),
	conditionTool[expectation](Expect, "Wait for a condition, and fail if it does not come to hold."),
	outputTool(),
}

func withKeywords(registry tools.Registry) tools.Registry { return slices.Concat(registry, keywords) }

func conditionTool[A tools.Action](name, description string) tools.Tool {
	tool := tools.Define[A](name, "", description).Looking()
	tool.Waits = true
	return tool
}

// withLists adds the arguments that hold steps. A call never has them, as the planner takes those steps one by one.
func withLists(tool tools.Tool, names ...string) tools.Tool {
	for _, name := range names {
		tool.Schema.Properties[name] = &jsonschema.Schema{Type: "array", Items: tools.StepSchema}
		tool.Schema.PropertyOrder = append(tool.Schema.PropertyOrder, name)
	}
	return tool
}

// patience is the argument that says how long a condition is waited for.
type patience struct {
	MS *int `json:"ms,omitempty" jsonschema:"the longest to wait for the condition"`
}

func (p patience) check(argument string, c condition.Condition) error {
	if p.MS != nil && (*p.MS < 0 || *p.MS > maxWaitMS) {
		return fmt.Errorf("ms must be from 0 to %d, not %d", maxWaitMS, *p.MS)
	}
	if err := c.Check(); err != nil {
		return fmt.Errorf("%s%w", argument, err)
	}
	return nil
}

// ask gives the answer as the result's value, for the planner to choose the next step by.
func (p patience) ask(ctx context.Context, env *tools.Env, c condition.Condition, grace time.Duration) (_ tools.Result, err error) {
	var holds bool
	if p.MS == nil {
		holds, err = c.Ask(ctx, env, grace)
	} else {
		holds, err = c.Holds(ctx, env, time.Duration(*p.MS)*time.Millisecond)
	}
	if err != nil {
		return tools.Result{}, err
	}
	result := tools.Result{Text: "No.", Value: tools.ValueOf(strconv.FormatBool(holds))}
	if holds {
		result.Text = "Yes."
	}
	return result, nil
}

func saysYes(result tools.Result) bool { return result.Value.Text == strconv.FormatBool(true) }

type branch struct {
	When condition.Condition `json:"when"`
	patience
}

func (b branch) Check(tools.View) error                      { return b.check("when: ", b.When) }
func (b branch) Describe() string                            { return "If " + b.When.Statement() }
func (b branch) Scopes(env *tools.Env) ([]hitl.Scope, error) { return b.When.Scopes(env) }
func (b branch) WatchesScreen() bool                         { return b.When.WatchesScreen() }
func (b branch) Images() []string                            { return b.When.Images() }

func (b branch) Run(ctx context.Context, env *tools.Env) (tools.Result, error) {
	return b.ask(ctx, env, b.When, ifGrace)
}

type loop struct {
	Until condition.Condition `json:"until"`
	Max   int                 `json:"max" jsonschema:"the most rounds"`
	patience
}

func (l loop) Check(tools.View) error {
	if l.Max < 1 || l.Max > maxRounds {
		return fmt.Errorf("max must be from 1 to %d, not %d", maxRounds, l.Max)
	}
	return l.check("until: ", l.Until)
}

func (l loop) Describe() string {
	return fmt.Sprintf("Repeat, at most %s, until %s", times(l.Max), l.Until.Statement())
}

func times(count int) string {
	if count == 1 {
		return "once"
	}
	return fmt.Sprintf("%d times", count)
}

func (l loop) Scopes(env *tools.Env) ([]hitl.Scope, error) { return l.Until.Scopes(env) }
func (l loop) WatchesScreen() bool                         { return l.Until.WatchesScreen() }
func (l loop) Images() []string                            { return l.Until.Images() }

func (l loop) Run(ctx context.Context, env *tools.Env) (tools.Result, error) {
	return l.ask(ctx, env, l.Until, repeatGrace)
}

type expectation struct {
	condition.Condition
	New bool `json:"new,omitempty" jsonschema:"the action before must have brought it about"`
	patience
}

func (e expectation) Check(tools.View) error {
	if err := e.check("", e.Condition); err != nil || !e.New {
		return err
	}
	return e.CheckNew()
}

func (e expectation) Describe() string {
	if e.New {
		return "Expect that " + e.Statement() + ", and is new"
	}
	return "Expect that " + e.Statement()
}

func (e expectation) Run(ctx context.Context, env *tools.Env) (tools.Result, error) {
	limit := expectLimit
	if e.MS != nil {
		limit = time.Duration(*e.MS) * time.Millisecond
	}
	require := e.AsResult(env).Require
	if e.New {
		require = e.RequireNew
	}
	match, err := require(ctx, env, limit)
	return tools.Result{Found: match.Window.ID}, err
}

// Cell is one value of the output, under the name of its column.
type Cell struct{ Column, Text string }

// Cells are the arguments of an output step, in their order. The step itself does nothing:
// the log is the record of the output, and the planner copies each step to a file, if there is one.
type Cells []Cell

func outputTool() tools.Tool {
	schema := &jsonschema.Schema{Type: "object", MinProperties: new(1), AdditionalProperties: &jsonschema.Schema{Type: "string"}}
	return tools.DefineFree[Cells](Output, "Add a row to the output table: each name is a column.", schema).Looking()
}

// UnmarshalJSON keeps the order of the columns.
func (c *Cells) UnmarshalJSON(data []byte) error {
	object, err := membersOf(data)
	if err != nil {
		return errors.New(`wants columns, each with its value, as in {total: "{{total}}"}`)
	}
	for _, entry := range object {
		var text Text
		if err := text.UnmarshalJSON(entry.value); err != nil {
			return fmt.Errorf("%s: %w", entry.name, err)
		}
		*c = append(*c, Cell{Column: entry.name, Text: string(text)})
	}
	return nil
}

// CellsOf reads the arguments of an output step that has been checked.
func CellsOf(args json.RawMessage) (cells Cells) {
	_ = json.Unmarshal(args, &cells)
	return cells
}

// Check holds the cells to what a spreadsheet takes.
func (c Cells) Check(tools.View) error {
	const maxColumns, maxCell = 1000, 32_767
	if len(c) == 0 || len(c) > maxColumns {
		return fmt.Errorf("needs from 1 to %d columns, each with its value", maxColumns)
	}
	seen := map[string]bool{}
	for _, cell := range c {
		name := Fold(cell.Column)
		switch {
		case name == "":
			return errors.New("a column has no name")
		case seen[name]:
			return fmt.Errorf("the column %q stands twice", cell.Column)
		case len(cell.Text) > maxCell || len(cell.Column) > maxCell:
			return fmt.Errorf("%s is longer than the %d bytes that a cell holds", tools.Shorten(cell.Column, 60), maxCell)
		}
		seen[name] = true
	}
	return nil
}

// Describe lists the cells.
func (c Cells) Describe() string {
	words := make([]string, len(c))
	for i, cell := range c {
		words[i] = tools.Line(cell.Column) + " " + tools.Quote(cell.Text)
	}
	return "Output " + strings.Join(words, ", ")
}

// Run has nothing to do.
func (Cells) Run(context.Context, *tools.Env) (tools.Result, error) { return tools.Result{}, nil }
