// Package local is what the chat and ollama dialects know of open models: each
// family's coordinate system, and what a model without vision is given instead.
package local

import (
	"cmp"
	"regexp"
	"slices"

	"reins/agent/planner"
	"reins/agent/planner/model/conversation"
	"reins/agent/planner/model/uitars"
	"reins/store/config"
	"reins/tools"
)

// DefaultContext is the context size, in tokens, of a model whose own is not set.
const DefaultContext = 32_768

// families are tried in order. UI-TARS follows its base model, which changed at 1.5.
var families = []struct {
	name *regexp.Regexp
	grid tools.Grid
}{
	{regexp.MustCompile(`(?i)ui[-_ ]?tars[-_: ]?1[._]5|qwen[-_]?2[._]?5[-_]?vl`), tools.PixelsBy28},
	{regexp.MustCompile(`(?i)ui[-_ ]?tars|qwen[-_]?[23][-_]?vl|qwen3(\.\d|vl)`), tools.Thousandths},
}

var gridInstructions = map[tools.Grid]string{
	tools.ShotPixels:  "Coordinates are pixels of the latest full screenshot.",
	tools.PixelsBy28:  "Coordinates are pixels of the latest full screenshot.",
	tools.Thousandths: "Coordinates go from 0 to 999 across the screen, and from 0 to 999 down it.",
}

// Model is how to talk to one open model.
type Model struct {
	Profile      conversation.Profile
	Instructions string
	// Functions is empty for a model that writes its actions as text.
	Functions tools.Registry
}

// Describe works a model out from its names, unless the person's settings say otherwise.
func Describe(options conversation.Options, family string, sees bool, context int) Model {
	grid := tools.ShotPixels
	// The last match wins: the model's name over its family, and an earlier entry of families over a later one.
	for _, name := range []string{family, options.Model} {
		for _, known := range slices.Backward(families) {
			if known.name.MatchString(name) {
				grid = known.grid
			}
		}
	}
	settings := options.Settings
	grid = cmp.Or(map[string]tools.Grid{config.Pixels: tools.ShotPixels, config.PixelsBy28: tools.PixelsBy28, config.Thousandths: tools.Thousandths}[settings.Coordinates], grid)
	m := Model{Functions: options.Tools, Instructions: conversation.Instructions(options.Tools) + "\n" + gridInstructions[grid], Profile: conversation.Profile{
		Traits: planner.Traits{Grid: grid, Observe: "screenshot", Local: true},
		// Room is left for one more turn and its summary.
		MaxImages: 4, KeptImages: 2, MaxTokens: int64(context) * 2 / 3,
	}}
	switch {
	case uitars.UsesTextActions(options):
		m.Functions, m.Instructions = nil, uitars.Instructions(options.Tools)
		m.Profile.Form = config.TextActions
	case settings.Vision != nil && !*settings.Vision || settings.Vision == nil && !sees:
		m.Functions, m.Profile.Observe = options.Tools.Without("screenshot"), "elements"
		m.Instructions += "\nYou cannot see the screen. Each turn you get a numbered list of its elements: click one by its number."
	}
	return m
}
