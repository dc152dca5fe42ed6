package settings

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"reins/agent/planner/model/providers"
	"reins/store/config"
	"reins/tools/keys"
	"reins/ui/wire"
)

const hotkeys = "hotkeys"

func valuesOf(file config.Config) map[string]string {
	return map[string]string{
		"model":          file.Model,
		"ollama_url":     addressSummary(file.OllamaURL),
		hotkeys:          strings.Join(file.Hotkeys, "\n"),
		"ring_delay":     durationText(file.RingDelay),
		"budgets.steps":  strconv.Itoa(file.Budgets.Steps),
		"budgets.time":   durationText(file.Budgets.Time),
		"budgets.tokens": strconv.Itoa(file.Budgets.Tokens),
	}
}

func chordNames(file config.Config) (names []string) {
	for _, name := range file.Hotkeys {
		if chord, err := keys.Parse(name); err == nil {
			name = keys.Format(chord)
		}
		names = append(names, name)
	}
	return names
}

var zeroUnits = regexp.MustCompile(`([hm])(0m)?0s$`)

// durationText writes 4h for 4h0m0s.
func durationText(d time.Duration) string { return zeroUnits.ReplaceAllString(d.String(), "$1") }

func changeValue(edit *config.Edit, change wire.ValueChange) error {
	current, known := valuesOf(edit.Before)[change.Name]
	path, value := strings.Split(change.Name, "."), strings.TrimSpace(change.Value)
	switch {
	case !known:
		return invalid("there is no setting %q to change here", change.Name)
	case current != change.Was:
		return notNow("%s %w", change.Name, config.ErrChanged)
	case value == "" && change.Name == hotkeys:
		return invalid("there must be a stop chord: add another first")
	case value == "":
		edit.Remove(path)
	case change.Name == hotkeys:
		edit.SetList(path, strings.Split(value, "\n"))
	case strings.Contains(value, hidden):
		return invalid("%s is shown only in part: type all of it", change.Name)
	default:
		edit.Set(path, value)
	}
	if change.Name == "model" && value != "" {
		return checkModelName(value)
	}
	return nil
}

func checkModelName(model string) error {
	provider, name, _ := strings.Cut(model, "/")
	if name == "" {
		return invalid("write the model as PROVIDER/NAME, such as ollama/qwen3-vl")
	}
	if _, err := providers.Find(provider); err != nil {
		return invalid("%w", err)
	}
	return nil
}
