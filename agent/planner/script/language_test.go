package script

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"reins/agent/planner"
	"reins/store"
	"reins/tools"
	"reins/tools/builtin"
	"reins/tools/tooltest"
)

// rehearsal takes a script's steps as the executor does. Keywords run for real, a read of
// the clipboard gives the next of clips, and every other step is only noted.
type rehearsal struct {
	t     *testing.T
	clips []string
	// failing is the summary of a step that fails.
	failing string
	done    []string
	// cursor is the last one stored, after a trip through JSON.
	cursor *store.Cursor
}

func (r *rehearsal) run(text string, options Options) error {
	r.t.Helper()
	p, err := plannerFor(r.t, text, options)
	if err != nil {
		return err
	}
	var news planner.News
	for {
		turn, err := p.Next(r.t.Context(), news)
		if err != nil || turn.Done {
			return err
		}
		p.Begin()
		step := store.Step{Position: turn.Calls[0].Position, Args: turn.Calls[0].Args, Status: store.StepOK}
		result, err := r.take(p, turn.Calls[0])
		if err == nil {
			err = p.Accept(step, result)
		}
		if err != nil {
			step.Status = store.StepError
		}
		stored, _ := json.Marshal(p.Finish(step, nil))
		r.cursor = nil
		if err := json.Unmarshal(stored, &r.cursor); err != nil {
			r.t.Fatal(err)
		}
		news.Results = []planner.Result{{Err: err}}
	}
}

func (r *rehearsal) take(p *Planner, call planner.Call) (tools.Result, error) {
	if call.Fault != nil {
		return tools.Result{}, call.Fault
	}
	tool, action, err := p.tools.Prepare(call.Tool, call.Args, p.options.View)
	switch {
	case err != nil:
		return tools.Result{}, err
	case action.Describe() == r.failing:
		return tools.Result{}, tools.ErrGone
	case tool.Name == "clipboard":
		clip := r.clips[0]
		r.clips = r.clips[1:]
		return tools.Capped(clip), nil
	case tool.Waits:
		return action.Run(tooltest.RunContext(r.t), tooltest.NewEnv(r.t))
	}
	r.done = append(r.done, strings.TrimPrefix(strings.ReplaceAll(action.Describe(), `"`, ""), "Type "))
	return tools.Result{}, nil
}

func (r *rehearsal) want(err error, done, failure string) {
	r.t.Helper()
	if got := strings.Join(r.done, "|"); got != done || (err == nil) != (failure == "") || !strings.Contains(fmt.Sprint(err), failure) {
		r.t.Errorf("it did %q and ended with %v; want %q and %q", got, err, done, failure)
	}
	r.done = nil
}

const counting = `
- repeat:
    until: {value: "{{n}}", above: 2}
    max: 3
    steps:
      - clipboard: {as: n}
      - if:
          else: [{type: {text: "other {{n}}"}}]
          when: {value: "{{N}}", equals: "2"}
          then: [{type: {text: two}}, {type: {text: "is {{n}}"}}]
- type: {text: "end {{n}}"}
`

func TestBranchesAndLoopsFollowKeptValues(t *testing.T) {
	r := &rehearsal{t: t, clips: []string{"1", "2", "3"}}
	r.want(r.run(counting, Options{}), "other 1|two|is 2|other 3|end 3", "")

	r.clips = []string{"0", "0", "0", "0", "9"}
	r.want(r.run(counting, Options{}), "other 0|other 0|other 0", "line 2 (step 1), repeat: its steps have run 3 times")
	r.want(r.run(counting, Options{From: r.cursor}), "other 0|other 9|end 9", "")

	r.clips = []string{"done"}
	r.want(r.run(`[{clipboard: {as: s}}, {repeat: {until: {value: "{{s}}", equals: done}, max: 2, steps: [{type: {text: a}}, {clipboard: {as: s}}]}}]`, Options{}), "", "")
}

func TestARunGoesOnInsideABranchOfALoop(t *testing.T) {
	r := &rehearsal{t: t, clips: []string{"1", "2", "1"}, failing: `Type "is 2"`}
	r.want(r.run(counting, Options{}), "other 1|two", "line 10 (step 5), type:")
	stopped := *r.cursor
	r.failing = ""
	r.want(r.run(counting, Options{From: &stopped}), "is 2|other 1", "have run 3 times")

	s, _ := Parse([]byte(counting), builtin.All())
	r.clips = []string{"7"}
	r.want(r.run(counting, Options{From: new(s.SkipStep(stopped))}), "other 7|end 7", "")

	// Neither the last round's value nor a masked one passes for the value.
	stopped.Step = 2
	r.want(r.run(counting, Options{From: new(s.SkipStep(stopped))}), "", "{{n}} has no value")
	r.want(r.run(counting, Options{From: &store.Cursor{Step: 7, Kept: map[string]string{"n": "a[secret]"}}}), "", "{{n}} has no value")
}

func TestARowBeginsWithNothingKept(t *testing.T) {
	r := &rehearsal{t: t, clips: []string{"x", "y"}, failing: `Type "b"`}
	err := r.run(`[{type: {text: "{{n}}"}}, {clipboard: {as: v}}, {if: {when: {value: "{{v}}", equals: z}, then: [windows]}}]`, Options{Values: Values{Rows: RowList{{"n": "a"}, {"n": "b"}}}})
	r.want(err, "a", "for row 2")
	if len(r.cursor.Kept) > 0 {
		t.Errorf("row 2 has %v", r.cursor.Kept)
	}
}

func TestAKeptValueStaysText(t *testing.T) {
	r := &rehearsal{t: t, clips: []string{"a&b={{v}} ."}}
	r.want(r.run(`[{clipboard: {as: v}}, {web_fetch: {url: "https://a.example/?q={{v}}"}}, {type: {text: "{{v}}"}},
  {expect: {value: "a&b={{{{v}} x", matches: "^{{v}}$"}}]`, Options{}), "Fetch https://a.example/?q=a%26b%3D%7B%7Bv%7D%7D%20.|a&b={{v}} .", "is not a match")

	r.clips = []string{strings.Repeat("a", tools.MaxText+1), ""}
	r.want(r.run(`[{clipboard: {as: v}}, {type: {text: "{{v}}"}}]`, Options{}), "", "not whole: it is longer than 32 KiB")
	r.want(r.run(`[{clipboard: {as: v}}, {expect: {text: "{{v}}", window: Form}}]`, Options{}), "", "{{v}} is empty")
}

func TestTodayGivesWayToOlderMeanings(t *testing.T) {
	r, step := &rehearsal{t: t}, `steps: [{type: {text: "{{today}}"}}]`
	r.want(r.run(step, Options{}), "{{today}}", "")
	r.want(r.run("params: {today: mine}\n"+step, Options{}), "mine", "")
	r.want(r.run("params: {today: }\n"+step, Options{}), "", "{{today}} has no value")
	r.want(r.run(step, Options{Values: Values{Set: map[string]Text{"Today": "set"}}}), "set", "")
	r.want(r.run(step, Options{Values: Values{Rows: RowList{{"today": "column"}}}}), "column", "")

	before := time.Now().Format(time.DateOnly)
	err := r.run("params: {}\n"+step, Options{})
	if got := strings.Join(r.done, ""); err != nil || got != before && got != time.Now().Format(time.DateOnly) {
		t.Errorf("the date was %q, %v", got, err)
	}
}

func TestAModelTakesOverOnlyUpToTheNextCheck(t *testing.T) {
	p, _ := plannerFor(t, `[{focus: {title: a}}, {focus: {title: b}}, {expect: {text: Saved}}]`, Options{HandOver: true})
	gone := planner.News{Results: []planner.Result{{Err: tools.ErrGone}}}
	if turn, err := p.Next(t.Context(), gone); err != nil || turn.Calls[0].Tool != "subtask" {
		t.Fatal(turn, err)
	}
	if cursor := p.Finish(store.Step{Position: 1, Status: store.StepOK}, nil); cursor.Step != 3 {
		t.Errorf("the script goes on at %d", cursor.Step)
	}
	if _, err := p.Next(t.Context(), gone); !errors.Is(err, tools.ErrGone) {
		t.Errorf("a failed expect gave %v", err)
	}
}

func TestFaultsOfTheLanguageNameTheirLine(t *testing.T) {
	const keep, use, when = "{clipboard: {as: v}}", `{type: {text: "{{v}}"}}`, "when: {window: W}"
	for text, want := range map[string]string{
		"- " + use + "\n- " + keep:                                                                                    "line 1 (step 1): {{v}} is used before it is kept, at line 2",
		"- if: {" + when + ", then: [" + keep + "]}\n- " + use:                                                        "line 2 (step 3): {{v}} may have no value here",
		"- if: {" + when + ", then: [" + keep + "], else: [" + keep + "]}\n- " + use:                                  "",
		"- if:\n    " + when + "\n    else: [" + use + "]\n    then: [" + keep + "]":                                  "line 3 (step 3): {{v}} may have no value",
		"- repeat: {until: {text: a}, max: 2, steps: [" + keep + "]}\n- " + use:                                       "line 2 (step 3): {{v}} may have no value here",
		"- repeat: {until: {text: a}, max: 2, steps: [" + use + ", " + keep + "]}":                                    "used before it is kept",
		"- repeat: {until: {text: a}, steps: [windows]}":                                                              "line 1 (step 1): repeat: needs max",
		"- repeat: {until: {text: a}, max: 0, steps: [windows]}":                                                      "max must be from 1",
		"- repeat: {until: {text: a}, max: 1}":                                                                        "needs a list of steps under steps",
		"- if:\n    " + when + "\n    then:\n    - windows\n    - key: {keys: nokey}":                                 "line 5 (step 3): key:",
		"- if:\n    " + when + "\n    then:\n      key: {keys: a}":                                                    "line 4: then must be a list",
		"- if: {" + when + ", than: [windows]}":                                                                       `did you mean "then"?`,
		"[{\"if\": {\"when\": {\"text\": \"a\"},\n\"then\": [\n\"windows\",\n{\"move\": {}}]}}]":                      "line 4 (step 3): move:",
		"- key: {keys: a, as: v}":                                                                                     "key: this step has no value",
		"- clipboard: {text: a, as: v}":                                                                               "this step has no value",
		"params: {v: 1}\nsteps: [" + keep + "]":                                                                       "v is a parameter already",
		"- " + keep + "\n- shell: {command: 'echo {{v}}'}":                                                            "line 2 (step 2): shell: {{v}} in a command",
		"- clipboard: {as: total}\n- type: {text: '{{totl}}'}":                                                        `did you mean "total"?`,
		"- " + keep + "\n- key: {keys: '{{v}}'}\n- web_fetch: {url: '{{v}}'}\n- expect: {value: '1', below: '{{v}}'}": "",
		"- " + keep + "\n- click: {label: '{{v}}', count: 0}":                                                         "line 2 (step 2): click: count",
		"- output: {}":           "output: needs from 1",
		"- output: {a: 1, A: 2}": "stands twice",
		"secrets: [pw]\nsteps: [{output: {a: '{{pw}}'}}]":                                                 "{{pw}} is a secret",
		"- batch: {steps: [" + keep + ", " + use + ", {expect: {text: a}}]}":                              "",
		"- batch: {steps: [{if: {" + when + ", then: [windows]}}]}":                                       "if cannot be a step of a batch",
		"[" + strings.Repeat("{if: {"+when+", then: [", 30) + "windows" + strings.Repeat("]}}", 30) + "]": "deep inside",
	} {
		s, err := Parse([]byte(text), builtin.All())
		if err == nil {
			_, err = Inspect(s, Options{Tools: builtin.All(), Later: s.Declared()})
		}
		if (err == nil) != (want == "") || !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%.200q gave %v", text, err)
		}
	}
}

func TestAnOutlineShowsTheWayThroughAScript(t *testing.T) {
	s, err := Parse([]byte("params: {who: Ada}\nsecrets: [pw]\nsteps:"+counting+`- output: {Who: "{{who}}", day: "{{today}}"}`), builtin.All())
	if err != nil {
		t.Fatal(err)
	}
	outline, err := Inspect(s, Options{Tools: builtin.All(), Later: s.Names()})
	got, want := fmt.Sprintln(err, outline.Output, len(outline.Parameters)), `<nil> [Who day] 2
1. Repeat, at most 3 times, until "{{n}}" is above 2
    2. For {{n}}: Read the clipboard
    3. If "{{n}}" is equal to "2"
        4. Type "two"
        5. Type "is {{n}}"
       Otherwise
        6. Type "other {{n}}"
7. Type "end {{n}}"
8. Output Who "{{who}}", day "{{today}}"
`
	for _, step := range outline.Steps {
		got += step.String() + "\n"
	}
	if got != want {
		t.Error(got)
	}
}
