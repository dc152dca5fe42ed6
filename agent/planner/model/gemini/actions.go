package gemini

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"google.golang.org/genai"

	"reins/agent/planner"
	"reins/agent/planner/model/conversation"
	"reins/tools"
)

const defaultScrollPixels = 300

// toolForAction maps each desktop action to the tool that does it. No tool holds a
// key from one call to the next, so those two are left out of the offer.
var toolForAction = map[string]string{
	"click": "click", "double_click": "click", "triple_click": "click", "middle_click": "click", "right_click": "click",
	"mouse_down": "mouse_down", "mouse_up": "mouse_up", "move": "move", "type": "type", "drag_and_drop": "drag", "scroll": "scroll",
	"wait": "wait", "press_key": "key", "hotkey": "key", "take_screenshot": "screenshot", "key_down": "", "key_up": "",
}

func declare(registry tools.Registry) (declared []*genai.Tool) {
	use := &genai.ComputerUse{Environment: genai.EnvironmentDesktop}
	for _, action := range slices.Sorted(maps.Keys(toolForAction)) {
		if !registry.Has(toolForAction[action]) {
			use.ExcludedPredefinedFunctions = append(use.ExcludedPredefinedFunctions, action)
		}
	}
	functions := &genai.Tool{}
	for _, tool := range registry.Without(slices.Collect(maps.Values(toolForAction))...) {
		functions.FunctionDeclarations = append(functions.FunctionDeclarations,
			&genai.FunctionDeclaration{Name: tool.Name, Description: tool.Description, ParametersJsonSchema: conversation.Parameters(tool)})
	}
	declared = []*genai.Tool{{ComputerUse: use}}
	if functions.FunctionDeclarations != nil {
		declared = append(declared, functions)
	}
	return declared
}

// input is the arguments of all the actions. Google's docs and its sample name
// those of a drag and of a scroll differently, so both are taken.
type input struct {
	X            *int     `json:"x"`
	Y            *int     `json:"y"`
	StartX       *int     `json:"start_x"`
	StartY       *int     `json:"start_y"`
	EndX         *int     `json:"end_x"`
	EndY         *int     `json:"end_y"`
	DestinationX *int     `json:"destination_x"`
	DestinationY *int     `json:"destination_y"`
	Text         *string  `json:"text"`
	PressEnter   bool     `json:"press_enter"`
	Seconds      *float64 `json:"seconds"`
	Key          string   `json:"key"`
	Keys         []string `json:"keys"`
	Direction    string   `json:"direction"`
	Pixels       int      `json:"magnitude_in_pixels"`
	Magnitude    int      `json:"magnitude"`
}

func translate(call *genai.FunctionCall) conversation.ToolCall {
	fields := maps.Clone(call.Args)
	delete(fields, "safety_decision")
	delete(fields, "intent")
	args, _ := json.Marshal(fields) // it was just read from JSON
	toolCall := conversation.FunctionCall(call.ID, call.Name, args)
	if toolForAction[call.Name] != "" {
		var in input
		if err := json.Unmarshal(args, &in); err != nil {
			toolCall.Calls = []planner.Call{planner.Faulty(call.Name, err)}
		} else {
			toolCall.Calls = in.calls(call.Name)
		}
		toolCall.BuiltIn = true
	}
	// The decision has no documented type, so anything but "regular" needs the person's consent.
	if decision := call.Args["safety_decision"]; decision != nil {
		details, _ := decision.(map[string]any)
		if explanation, _ := details["explanation"].(string); details["decision"] != "regular" {
			toolCall.Calls[0].Safety = cmp.Or(explanation, "no reason given")
		}
	}
	return toolCall
}

func (in input) calls(action string) []planner.Call {
	args := planner.Args{X: in.X, Y: in.Y}
	switch toolForAction[action] {
	case "click":
		args.Button = map[string]string{"right_click": "right", "middle_click": "middle"}[action]
		args.Count = map[string]int{"double_click": 2, "triple_click": 3}[action]
	case "mouse_up":
		if in.X != nil {
			return []planner.Call{args.For("move"), planner.Args{}.For("mouse_up")}
		}
	case "type":
		args = planner.Args{Text: in.Text}
		if in.PressEnter {
			return []planner.Call{args.For("type"), planner.Args{Keys: "enter"}.For("key")}
		}
	case "drag":
		args = planner.Args{X: cmp.Or(in.StartX, in.X), Y: cmp.Or(in.StartY, in.Y), ToX: cmp.Or(in.EndX, in.DestinationX), ToY: cmp.Or(in.EndY, in.DestinationY)}
	case "scroll":
		return []planner.Call{args.Scrolling(in.Direction, planner.Notches(cmp.Or(in.Pixels, in.Magnitude, defaultScrollPixels)))}
	case "wait":
		args.MS = cmp.Or(planner.Millis(in.Seconds), new(1000))
	case "key":
		args.Keys = cmp.Or(in.Key, strings.Join(in.Keys, "+"))
	}
	return []planner.Call{args.For(toolForAction[action])}
}
