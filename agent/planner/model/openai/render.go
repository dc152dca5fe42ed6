package openai

import (
	"encoding/json"
	"strings"

	sdk "github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/packages/param"
	"github.com/openai/openai-go/v3/responses"

	"reins/agent/planner/model/conversation"
)

// placeholderImage is one grey pixel. It stands in for a screenshot that was pruned or
// could not be taken, as a computer call cannot be answered without one.
const placeholderImage = "data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVQI12OoBwAAgQCAeRpLCAAAAABJRU5ErkJggg=="

func render(history []conversation.Exchange) (input responses.ResponseInputParam, err error) {
	for _, exchange := range history {
		input = append(input, renderInput(exchange.Input)...)
		var items []json.RawMessage
		if exchange.Reply.Raw != nil {
			if err := json.Unmarshal(exchange.Reply.Raw, &items); err != nil {
				return nil, err
			}
		}
		for _, item := range items {
			input = append(input, param.Override[responses.ResponseInputItemUnionParam](item))
		}
	}
	return input, nil
}

func renderInput(input conversation.Input) (items responses.ResponseInputParam) {
	var notes []string
	var pictures []*conversation.Image
	screenShown := input.Screen == nil
	for _, answer := range input.Answers {
		if !answer.BuiltIn {
			output := &responses.ResponseInputItemFunctionCallOutputParam{CallID: sdk.String(answer.ID)}
			output.Output.OfString = sdk.String(answer.Text)
			items = append(items, responses.ResponseInputItemUnionParam{OfFunctionCallOutput: output})
			if answer.Image != nil && answer.Image != input.Screen {
				pictures = append(pictures, answer.Image)
			}
			continue
		}
		items, screenShown = append(items, computerOutput(answer, input.Screen)), true
		// The output has no field for an error.
		if answer.Failed {
			notes = append(notes, "From reins: the computer call "+answer.ID+" failed. "+answer.Text)
		}
	}
	var content responses.ResponseInputMessageContentListParam
	if text := strings.TrimSpace(strings.Join(append(notes, input.Text), "\n\n")); text != "" {
		content = append(content, responses.ResponseInputContentParamOfInputText(text))
	}
	if !screenShown {
		pictures = append(pictures, input.Screen)
	}
	for _, image := range pictures {
		picture := &responses.ResponseInputImageParam{ImageURL: sdk.String(image.URL()), Detail: responses.ResponseInputImageDetailAuto}
		content = append(content, responses.ResponseInputContentUnionParam{OfInputImage: picture})
	}
	if len(content) > 0 {
		items = append(items, responses.ResponseInputItemParamOfMessage(content, responses.EasyInputMessageRoleUser))
	}
	return items
}

func computerOutput(answer conversation.Answer, screen *conversation.Image) responses.ResponseInputItemUnionParam {
	output := &responses.ResponseInputItemComputerCallOutputParam{CallID: answer.ID}
	output.Output.ImageURL = sdk.String(placeholderImage)
	if screen != nil {
		output.Output.ImageURL = sdk.String(screen.URL())
	}
	var call computerCall
	if answer.Confirmed && json.Unmarshal(answer.Args, &call) == nil {
		for _, check := range call.Checks {
			output.AcknowledgedSafetyChecks = append(output.AcknowledgedSafetyChecks, responses.ResponseInputItemComputerCallOutputAcknowledgedSafetyCheckParam{
				ID: check.ID, Code: sdk.String(check.Code), Message: sdk.String(check.Message),
			})
		}
	}
	return responses.ResponseInputItemUnionParam{OfComputerCallOutput: output}
}
