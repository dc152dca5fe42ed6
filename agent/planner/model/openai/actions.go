package openai

import (
	"cmp"
	"encoding/json"
	"errors"
	"strings"

	"reins/agent/planner"
	"reins/agent/planner/model/conversation"
)

// waitMS is for the wait action, which names no time.
const waitMS = 2000

type computerCall struct {
	Action  json.RawMessage   `json:"action,omitempty"`
	Actions []json.RawMessage `json:"actions,omitempty"`
	Checks  []struct {
		ID      string `json:"id"`
		Code    string `json:"code"`
		Message string `json:"message"`
	} `json:"pending_safety_checks,omitempty"`
}

// action is all the tool's actions. The SDK's own type would turn a missing
// coordinate into 0, and so into a click at the edge.
type action struct {
	Type    string   `json:"type"`
	X       *int     `json:"x"`
	Y       *int     `json:"y"`
	Button  string   `json:"button"`
	Keys    []string `json:"keys"`
	Text    *string  `json:"text"`
	ScrollX int      `json:"scroll_x"`
	ScrollY int      `json:"scroll_y"`
	Path    []struct {
		X *int `json:"x"`
		Y *int `json:"y"`
	} `json:"path"`
}

func translate(id string, item json.RawMessage) conversation.ToolCall {
	toolCall := conversation.ToolCall{ID: id, Name: "computer", BuiltIn: true}
	var call computerCall
	err := json.Unmarshal(item, &call)
	if len(call.Actions) == 0 && call.Action != nil {
		call.Actions, call.Action = []json.RawMessage{call.Action}, nil
	}
	for _, raw := range call.Actions {
		toolCall.Calls = append(toolCall.Calls, translateAction(raw))
	}
	if err != nil || len(toolCall.Calls) == 0 {
		toolCall.Calls = []planner.Call{planner.Faulty("computer", cmp.Or(err, errors.New("there is no action")))}
	}
	var reasons []string
	for _, check := range call.Checks {
		reasons = append(reasons, cmp.Or(check.Message, check.Code, "no reason given"))
	}
	toolCall.Calls[0].Safety = strings.Join(reasons, " ")
	toolCall.Args, _ = json.Marshal(call) // it was just read from JSON
	return toolCall
}

func translateAction(raw json.RawMessage) planner.Call {
	var a action
	if err := json.Unmarshal(raw, &a); err != nil {
		return planner.Faulty(cmp.Or(a.Type, "computer"), err)
	}
	args := planner.Args{X: a.X, Y: a.Y, Keys: strings.Join(a.Keys, "+")}
	switch a.Type {
	case "click":
		if chord := map[string]string{"back": "alt+left", "forward": "alt+right"}[a.Button]; chord != "" {
			return planner.Args{Keys: chord}.For("key")
		}
		args.Button = strings.Replace(a.Button, "wheel", "middle", 1)
		return args.For("click")
	case "double_click":
		args.Count = 2
		return args.For("click")
	case "drag":
		for _, point := range a.Path {
			if point.X == nil || point.Y == nil {
				return planner.Faulty(a.Type, errors.New("each point needs x and y"))
			}
			args.Path = append(args.Path, []int{*point.X, *point.Y})
		}
		return args.For("drag")
	case "scroll":
		args.DX, args.DY = planner.Notches(a.ScrollX), planner.Notches(a.ScrollY)
		return args.For("scroll")
	case "move":
		return planner.Args{X: a.X, Y: a.Y}.For("move")
	case "keypress":
		return args.For("key")
	case "type":
		return planner.Args{Text: a.Text}.For("type")
	case "wait":
		return planner.Args{MS: new(waitMS)}.For("wait")
	case "screenshot":
		return planner.Args{}.For("screenshot")
	}
	return planner.Faulty(cmp.Or(a.Type, "computer"), errors.New("the computer tool has no action of that name"))
}
