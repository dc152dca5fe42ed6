package doctor

import (
	"cmp"
	"encoding/json"
	"fmt"
	"image"
	"maps"
	"regexp"
	"slices"
	"strings"

	"reins/store"
	"reins/store/config"
	"reins/tools"
	"reins/ui/doctor/target"
)

// trial is what came of trying a model.
type trial struct {
	model  string
	task   store.TaskDetail
	window target.Record
	// cutShort is why the doctor stopped the task, or "".
	cutShort string
}

// judge goes through what must work, in order, up to the first thing that does not.
func (t trial) judge() report {
	var r report
	checks := []func() Finding{t.judgeService, t.judgeCalls, t.judgeVision, t.judgeCoordinates, t.judgeEnding}
	if t.isBlind() {
		checks[2], checks[3] = t.noteBlindness, t.judgeKey
	}
	for _, check := range checks {
		r = append(r, check())
		if r[len(r)-1].Level == Broken {
			r[len(r)-1].Text += fmt.Sprintf(" (`reins show %s` has every step)", t.task.ID)
			break
		}
	}
	return r
}

// isBlind reports whether reins listed elements for the model before its first turn, in place of a screenshot.
func (t trial) isBlind() bool {
	return slices.ContainsFunc(t.task.Steps, func(step store.Step) bool { return step.Tool == "elements" && step.Reply == 0 })
}

// failure says why the model's part did not end well; it is "" if it did.
func (t trial) failure() string {
	at := slices.IndexFunc(t.task.Steps, func(step store.Step) bool { return step.Tool == "subtask" })
	if t.task.Status == store.Completed {
		return ""
	}
	return cmp.Or(t.cutShort, t.task.Steps[at].Error, t.task.Detail)
}

// lastWords are those of the model's last reply.
func (t trial) lastWords() string {
	if len(t.task.Replies) == 0 {
		return ""
	}
	return strings.TrimSpace(t.task.Replies[len(t.task.Replies)-1].Text)
}

func (t trial) quoteLastWords() string {
	return fmt.Sprintf("it said %q", tools.Shorten(t.lastWords(), 200))
}

// failureSubjects name what a failed request was about, by the advice that reins gives with it.
var failureSubjects = []struct {
	subject string
	advice  *regexp.Regexp
}{
	{"key", regexp.MustCompile("reins login|insufficient_quota")},
	{"model name", regexp.MustCompile("the model's name|ollama pull|PROVIDER/NAME|unknown provider")},
	{"vision", regexp.MustCompile("vision: no")},
	{"tool calls", regexp.MustCompile("cannot call tools|tool call as text|could not read|support tool")},
	{"context", regexp.MustCompile("does not fit")},
}

// judgeService fails if any request did for good, as a service may refuse only the one that holds a picture or a result.
func (t trial) judgeService() Finding {
	replies := t.task.Replies
	if len(replies) > 0 && (replies[len(replies)-1].Status == store.StepOK || t.cutShort != "") {
		return Finding{"service", Works, "it takes the key, the name " + t.model + " and reins's requests"}
	}
	subject := "service"
	for _, known := range slices.Backward(failureSubjects) {
		if known.advice.MatchString(t.failure()) {
			subject = known.subject
		}
	}
	return Finding{subject, Broken, t.failure()}
}

// calls are the steps that the model itself asked for, but for screenshots, which reins also takes unasked.
func (t trial) calls() []store.Step {
	return slices.DeleteFunc(slices.Clone(t.task.Steps), func(step store.Step) bool {
		return step.Depth == 0 || step.Tool == "screenshot" || step.Tool == "elements"
	})
}

func (t trial) judgeCalls() Finding {
	if len(t.calls()) == 0 {
		return Finding{"tool calls", Broken, "the model made no tool call that acts; " + cmp.Or(t.cutShort, t.quoteLastWords()) +
			". Choose one that is trained to use tools, and check that its server has them turned on"}
	}
	return Finding{"tool calls", Works, "the model calls tools"}
}

func (t trial) hit() bool {
	return len(t.window.Clicks) > 0 && t.window.Clicks[0].In(t.window.Square)
}

// judgeVision takes a hit, in any way of counting, or the right colour for proof that the picture arrived.
func (t trial) judgeVision() Finding {
	named := slices.DeleteFunc(slices.Collect(maps.Keys(target.Colours)), func(colour string) bool {
		return !regexp.MustCompile(`(?i)\b` + colour + `\b`).MatchString(t.lastWords())
	})
	switch {
	case t.hit() || t.fittingCoordinates() != "" || slices.Equal(named, []string{t.window.Colour}):
		return Finding{"vision", Works, "it sees the screen"}
	case t.failure() != "" && !t.window.KeyPressed:
		return Finding{"task", Broken, "the model neither hit the square nor named its colour: " + t.failure()}
	}
	return Finding{"vision", Broken, fmt.Sprintf("it did not see that the square is %s; %s. If it cannot see, set `vision: no` under its name in config.yaml",
		t.window.Colour, t.quoteLastWords())}
}

func (t trial) judgeCoordinates() Finding {
	if t.hit() {
		return Finding{"coordinates", Works, "its click landed on the square"}
	}
	calls := t.calls()
	problem := "no click reached the window"
	if at := slices.IndexFunc(calls, func(step store.Step) bool { return step.Error != "" }); at >= 0 {
		problem += ": " + calls[at].Error
	}
	if len(t.window.Clicks) > 0 {
		click, middle := t.window.Clicks[0], t.window.Square.Min.Add(t.window.Square.Max).Div(2)
		problem = fmt.Sprintf("its click at %d,%d missed the square at %d,%d", click.X, click.Y, middle.X, middle.Y)
	}
	if setting := t.fittingCoordinates(); setting != "" {
		problem += fmt.Sprintf(". It seems to count in another way: set `coordinates: %s` under its name in config.yaml", setting)
	}
	return Finding{"coordinates", Broken, problem}
}

// fittingCoordinates returns the setting under which the model's first point would have hit, or "".
func (t trial) fittingCoordinates() string {
	if provider, _, _ := strings.Cut(strings.ToLower(t.model), "/"); provider != "chat" && provider != "ollama" {
		return "" // the others have no such setting
	}
	for _, step := range t.calls() {
		var point image.Point
		if step.Tool != "click" || json.Unmarshal(step.Args, &point) != nil {
			continue
		}
		for setting, grid := range map[string]tools.Grid{config.Pixels: tools.ShotPixels, config.Thousandths: tools.Thousandths} {
			if tools.NewView(t.window.Screen, grid).ToScreen(point).In(t.window.Square) {
				return setting
			}
		}
		break
	}
	return ""
}

func (trial) noteBlindness() Finding {
	return Finding{"vision", Lacking, "it cannot see, as its server or config.yaml says, so it works from lists of elements"}
}

func (t trial) judgeKey() Finding {
	if t.window.KeyPressed {
		return Finding{"keyboard", Works, "it read the window's title, and pressed the key that this names"}
	}
	return Finding{"keyboard", Broken, fmt.Sprintf("it did not press F%d, which the window's title names; %s", t.window.FunctionKey, cmp.Or(t.failure(), t.quoteLastWords()))}
}

func (t trial) judgeEnding() Finding {
	if failure := t.failure(); failure != "" {
		return Finding{"task", Broken, "the model did the task, but did not end it well: " + failure}
	}
	return Finding{"task", Works, fmt.Sprintf("done in %d turns, with %d tokens", len(t.task.Replies), t.task.Usage.Total())}
}
