package anthropic

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"

	"reins/agent/planner"
	"reins/tools"
)

// members maps each action of the computer toolset to the tool that does it.
var members = map[string]string{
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
	disabled, native := map[string]switched{}, map[string]bool{}
	for member, tool := range members {
		if native[tool] = true; !slices.Contains(registry.Names(), tool) {
			disabled[member] = switched{}
		}
	}
	if len(disabled) < len(members) {
		toolset := &sdk.ComputerToolset20260801Param{}
		if len(disabled) > 0 {
			toolset.SetExtraFields(map[string]any{"configs": disabled})
		}
		declared = append(declared, sdk.ToolUnionParam{OfComputerToolset20260801: toolset})
	}
	for _, tool := range registry {
		if native[tool.Name] {
			continue
		}
		schema := sdk.ToolInputSchemaParam{Properties: struct{}{}, Required: tool.Schema.Required}
		if tool.Schema.Properties != nil {
			schema.Properties = tool.Schema.Properties
		}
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

// args is the arguments of all the tools that those actions become.
type args struct {
	X      *int    `json:"x,omitempty"`
	Y      *int    `json:"y,omitempty"`
	ToX    *int    `json:"to_x,omitempty"`
	ToY    *int    `json:"to_y,omitempty"`
	Here   bool    `json:"here,omitempty"`
	Button string  `json:"button,omitempty"`
	Count  int     `json:"count,omitempty"`
	DX     int     `json:"dx,omitempty"`
	DY     int     `json:"dy,omitempty"`
	Keys   *string `json:"keys,omitempty"`
	Text   *string `json:"text,omitempty"`
	Repeat *int    `json:"repeat,omitempty"`
	HoldMS *int    `json:"hold_ms,omitempty"`
	MS     *int    `json:"ms,omitempty"`
	Region []int   `json:"region,omitempty"`
}

func translate(use sdk.ToolUseBlock) planner.Call {
	if use.ToolsetName == "" {
		return planner.Call{Tool: use.Name, Args: use.Input}
	}
	call := planner.Call{Tool: members[use.Name], Args: use.Input}
	if call.Tool == "" {
		call.Tool, call.Fault = use.Name, fmt.Errorf("the computer toolset has no action %q", use.Name)
		return call
	}
	var in input
	var out args
	err := json.Unmarshal(use.Input, &in)
	if err == nil {
		out, err = in.convert(use.Name)
	}
	if err == nil {
		call.Args, err = json.Marshal(out)
	}
	if err != nil {
		call.Fault = fmt.Errorf("%s: %w", use.Name, err)
	}
	return call
}

func (in input) convert(action string) (out args, err error) {
	for _, point := range [][]int{in.Coordinate, in.StartCoordinate} {
		if point != nil && len(point) != 2 {
			return out, errors.New("a coordinate is [x, y]")
		}
	}
	x, y := split(in.Coordinate)
	var ms *int
	if in.Duration != nil {
		ms = new(int(*in.Duration * 1000))
	}
	switch members[action] {
	case "click":
		button := map[string]string{"right_click": "right", "middle_click": "middle"}[action]
		count := map[string]int{"double_click": 2, "triple_click": 3}[action]
		return args{X: x, Y: y, Here: x == nil, Keys: in.Text, Button: button, Count: count}, nil
	case "move", "mouse_down":
		return args{X: x, Y: y}, nil
	case "drag":
		fromX, fromY := split(in.StartCoordinate)
		return args{X: fromX, Y: fromY, ToX: x, ToY: y, Keys: in.Text}, nil
	case "scroll":
		way, known := map[string][2]int{"up": {0, -1}, "down": {0, 1}, "left": {-1, 0}, "right": {1, 0}}[in.ScrollDirection]
		if !known || in.ScrollAmount < 1 {
			return out, errors.New("needs a scroll_direction of up, down, left or right, and a scroll_amount above 0")
		}
		return args{X: x, Y: y, Here: x == nil, Keys: in.Text, DX: way[0] * in.ScrollAmount, DY: way[1] * in.ScrollAmount}, nil
	case "type":
		return args{Text: in.Text}, nil
	case "key":
		return args{Keys: in.Text, Repeat: in.Repeat, HoldMS: ms}, nil
	case "wait":
		return args{MS: ms}, nil
	}
	if action == "zoom" {
		if len(in.Region) != 4 {
			return out, errors.New("region is [x0, y0, x1, y1]")
		}
		out.Region = []int{in.Region[0], in.Region[1], in.Region[2] - in.Region[0], in.Region[3] - in.Region[1]}
	}
	return out, nil
}

func split(point []int) (x, y *int) {
	if point == nil {
		return nil, nil
	}
	return &point[0], &point[1]
}
