package anthropic

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/packages/param"

	"reins/agent/planner"
	"reins/agent/planner/model/conversation"
	"reins/tools"
)

// toolForAction maps each action of the computer toolset to the tool that does it.
var toolForAction = map[string]string{
	"screenshot": "screenshot", "zoom": "screenshot", "cursor_position": "cursor", "mouse_move": "move",
	"left_click": "click", "right_click": "click", "middle_click": "click", "double_click": "click", "triple_click": "click",
	"left_click_drag": "drag", "left_mouse_down": "mouse_down", "left_mouse_up": "mouse_up", "scroll": "scroll",
	"type": "type", "key": "key", "hold_key": "key", "wait": "wait",
}

// declare offers the toolset, less the actions whose tool the task lacks, and
// the task's other tools as functions.
func declare(registry tools.Registry) (declared []sdk.ToolUnionParam) {
	type switched struct {
		Enabled bool `json:"enabled"`
	}
	disabled := map[string]switched{}
	for action, tool := range toolForAction {
		if !registry.Has(tool) {
			disabled[action] = switched{}
		}
	}
	if len(disabled) < len(toolForAction) {
		toolset := &sdk.ComputerToolset20260801Param{}
		if len(disabled) > 0 {
			toolset.SetExtraFields(map[string]any{"configs": disabled})
		}
		declared = append(declared, sdk.ToolUnionParam{OfComputerToolset20260801: toolset})
	}
	for _, tool := range registry.Without(slices.Collect(maps.Values(toolForAction))...) {
		schema := param.Override[sdk.ToolInputSchemaParam](conversation.Parameters(tool))
		declared = append(declared, sdk.ToolUnionParam{OfTool: &sdk.ToolParam{Name: tool.Name, Description: sdk.String(tool.Description), InputSchema: schema}})
	}
	return declared
}

// input is the arguments of all the toolset's actions. The SDK's own type
// would turn a malformed value into 0, and so into a click at the edge.
type input struct {
	Text            *string  `json:"text"`
	Coordinate      []int    `json:"coordinate"`
	StartCoordinate []int    `json:"start_coordinate"`
	Region          []int    `json:"region"`
	Repeat          *int     `json:"repeat"`
	Duration        *float64 `json:"duration"`
	ScrollAmount    int      `json:"scroll_amount"`
	ScrollDirection string   `json:"scroll_direction"`
}

func translate(action string, raw json.RawMessage) planner.Call {
	var in input
	if err := json.Unmarshal(raw, &in); err != nil {
		return planner.Faulty(action, err)
	}
	for _, point := range [][]int{in.Coordinate, in.StartCoordinate} {
		if point != nil && len(point) != 2 {
			return planner.Faulty(action, errors.New("a coordinate is [x, y]"))
		}
	}
	var args planner.Args
	args.X, args.Y = split(in.Coordinate)
	tool := toolForAction[action]
	if in.Text != nil && tool != "type" {
		args.Keys = *in.Text
	}
	switch tool {
	case "":
		return planner.Faulty(action, errors.New("the computer toolset has no action of that name"))
	case "click":
		args.Here = args.X == nil
		args.Button = map[string]string{"right_click": "right", "middle_click": "middle"}[action]
		args.Count = map[string]int{"double_click": 2, "triple_click": 3}[action]
	case "drag":
		args.ToX, args.ToY = args.X, args.Y
		args.X, args.Y = split(in.StartCoordinate)
	case "scroll":
		return args.Scrolling(in.ScrollDirection, in.ScrollAmount)
	case "type":
		args.Text = in.Text
	case "key":
		args.Repeat, args.HoldMS = in.Repeat, planner.Millis(in.Duration)
	case "wait":
		args.MS = planner.Millis(in.Duration)
	}
	if action == "zoom" {
		if len(in.Region) != 4 {
			return planner.Faulty(action, errors.New("region is [x0, y0, x1, y1]"))
		}
		args.Region = []int{in.Region[0], in.Region[1], in.Region[2] - in.Region[0], in.Region[3] - in.Region[1]}
	}
	return args.For(tool)
}

func split(point []int) (x, y *int) {
	if point == nil {
		return nil, nil
	}
	return &point[0], &point[1]
}
