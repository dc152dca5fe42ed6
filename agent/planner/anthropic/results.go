package anthropic

import (
	"cmp"
	"encoding/base64"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"

	"reins/agent/planner"
	"reins/tools/picture"
)

const (
	// notExecuted is the API's own wording for the rest of a batch that failed.
	notExecuted = "Not executed: an earlier computer action in this turn failed."
	notReached  = "Not executed: the run ended before this action."
)

func imageBlock(p *picture.Picture) sdk.ContentBlockParamUnion {
	return sdk.NewImageBlockBase64(p.MIME, base64.StdEncoding.EncodeToString(p.Data))
}

// answers gives every call its result, as the API demands, also after a stop.
func answers(asked []sdk.ToolUseBlock, results []planner.Result) (blocks []sdk.ContentBlockParamUnion) {
	skipped := notReached
	for i, use := range asked {
		var block sdk.ContentBlockParamUnion
		switch {
		case i >= len(results):
			block = sdk.NewToolResultBlock(use.ID, skipped, true)
		case results[i].Err != nil:
			block, skipped = sdk.NewToolResultBlock(use.ID, results[i].Err.Error(), true), notExecuted
		case results[i].Picture != nil:
			image := imageBlock(results[i].Picture).OfImage
			block.OfToolResult = &sdk.ToolResultBlockParam{ToolUseID: use.ID, Content: []sdk.ToolResultBlockParamContentUnion{{OfImage: image}}}
		default:
			block = sdk.NewToolResultBlock(use.ID, cmp.Or(results[i].Text, "OK"), false)
		}
		if use.ToolsetName != "" {
			block.OfToolResult.ToolsetName = sdk.String(use.ToolsetName)
		}
		blocks = append(blocks, block)
	}
	return blocks
}
