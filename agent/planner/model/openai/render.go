package openai

import (
	"encoding/json"
	"slices"
	"strings"

	sdk "github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/packages/param"
	"github.com/openai/openai-go/v3/responses"

	"reins/agent/planner/model/conversation"
)

// placeholderImage is one grey pixel. It stands in for a screenshot that was pruned or
// could not be taken, as a computer call cannot be answered without one.
const placeholderImage = "data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVQI12OoBwAAgQCAeRpLCAAAAABJRU5ErkJggg=="

// attachment is a picture that no computer call carries, and so goes into a message.
type attachment struct {
	caption string
	image   *conversation.Image
}

// attachmentsOf lists a turn's attachments, first those that the model asked for.
func attachmentsOf(input conversation.Input) (attachments []attachment) {
	screenShown := input.Screen == nil
	for _, answer := range input.Answers {
		screenShown = screenShown || answer.BuiltIn
		if !answer.BuiltIn && answer.Image != nil && answer.Image != input.Screen {
			attachments = append(attachments, attachment{answer.Caption(), answer.Image})
		}
	}
	if !screenShown {
		attachments = append(attachments, attachment{conversation.ScreenCaption, input.Screen})
	}
	return attachments
}

// render sends one attachment at most beside the computer tool, as the service refuses a second: the first of the latest turn that has any.
func render(history []conversation.Exchange, usesComputer bool) (input responses.ResponseInputParam, err error) {
	attachments := make([][]attachment, len(history))
	hasRoom := true
	for turn, exchange := range slices.Backward(history) {
		attachments[turn] = attachmentsOf(exchange.Input)
		for i := range attachments[turn] {
			if !hasRoom {
				attachments[turn][i].image = nil
			}
			hasRoom = !usesComputer
		}
	}
	for turn, exchange := range history {
		input = append(input, renderInput(exchange.Input, attachments[turn])...)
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

func renderInput(input conversation.Input, attachments []attachment) (items responses.ResponseInputParam) {
	var notes []string
	for _, answer := range input.Answers {
		if !answer.BuiltIn {
			output := &responses.ResponseInputItemFunctionCallOutputParam{CallID: sdk.String(answer.ID)}
			output.Output.OfString = sdk.String(answer.Text)
			items = append(items, responses.ResponseInputItemUnionParam{OfFunctionCallOutput: output})
			continue
		}
		items = append(items, computerOutput(answer, input.Screen))
		// The output has no field for an error.
		if answer.Failed {
			notes = append(notes, "From reins: the computer call "+answer.ID+" failed. "+answer.Text)
		}
	}
	var content responses.ResponseInputMessageContentListParam
	if text := strings.TrimSpace(strings.Join(append(notes, input.Words()), "\n\n")); text != "" {
		content = append(content, responses.ResponseInputContentParamOfInputText(text))
	}
	for _, attached := range attachments {
		if attached.image == nil {
			content = append(content, responses.ResponseInputContentParamOfInputText(attached.caption+" (left out, as only one picture can be attached at a time; ask for it alone if you need it)"))
			continue
		}
		picture := &responses.ResponseInputImageParam{ImageURL: sdk.String(attached.image.URL()), Detail: responses.ResponseInputImageDetailAuto}
		content = append(content, responses.ResponseInputContentParamOfInputText(attached.caption), responses.ResponseInputContentUnionParam{OfInputImage: picture})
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
