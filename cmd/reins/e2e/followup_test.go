package e2e

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"reins/agent"
	"reins/agent/planner/model/modeltest"
	"reins/cmd/reins/e2e/rig"
)

func TestAnEmptyAnswerCompletesNoTaskAndNoSubtask(t *testing.T) {
	t.Parallel()
	d, model := modelDesk(t, "", calls(function("windows", `{}`)), reply{}, reply{}, reply{Text: "Now it is done."})
	id := d.Goal("Look")
	rig.Contains(t, d.Ended(id, "failed/error").Detail, "answer was empty")
	rig.Equal(t, "the words of the next run", d.CLI("say", id, "Go on").Succeed(), "Now it is done.\n")

	model.Add(reply{}, reply{})
	id = d.Submit(agent.Request{Script: rig.Steps(t, "subtask: {goal: Look}", rig.Type("never")), Allow: []string{"input"}})
	rig.Contains(t, d.Ended(id, "failed/error").Detail, "answer was empty")
	rig.Equal(t, "text", d.window.Text(), "")
}

func TestAFollowUpKeepsItsHistoryAndTakesANewKey(t *testing.T) {
	t.Parallel()
	model, d := modeltest.Start(t, calls(function("windows", `{}`)), reply{Text: "One window."}, reply{Text: "Still one."}), unservedDesk(t, "")
	d.WithModel(model)
	d.Env = append(d.Env, "ANTHROPIC_API_KEY=")
	setKey := func(key string) { rig.Must(t, os.WriteFile(d.Home.Path("anthropic.key"), []byte(key), 0o600)) }
	rig.Must(t, d.Home.Create())
	setKey("sk-ant-wrong-0123456789")
	id := d.Serve().Submit(agent.Request{Goal: "Count the windows", Model: "anthropic/claude-test"})
	rig.Contains(t, d.Ended(id, "failed/error").Detail, "401")

	setKey(modeltest.Key)
	d.CLI("say", id, "Try again").Succeed()
	rig.Contains(t, model.Seen()[0].Told, "Count the windows", "Try again")

	// Claude takes no history that was written under other tools, so it is told it as text.
	rig.Must(t, os.MkdirAll(d.Home.Path("skills/tidy"), 0o700))
	rig.Must(t, os.WriteFile(d.Home.Path("skills/tidy/SKILL.md"), []byte("Tidy up"), 0o600))
	d.CLI("say", id, "And now?").Succeed()
	last := model.Seen()[2]
	rig.Equal(t, "the new skill is offered", slices.Contains(last.Tools, "skill"), true)
	rig.Contains(t, last.Told, "Count the windows", `"Recorder"`, "One window.", "And now?")
}

func TestAFollowUpTakesAModelsSettingsAfresh(t *testing.T) {
	t.Parallel()
	first := modeltest.Start(t, calls(function("windows", `{}`)), reply{Status: 404})
	second := modeltest.Start(t, reply{Text: "I see."}, reply{Text: "I read."}, reply{Text: "Action: finished(content='Done')"})
	d := unservedDesk(t, "")
	configure := func(server *modeltest.Server, more string) {
		d.Configure(fmt.Sprintf("models: {chat/m: {url: %q, %s}}", server.URL+"/v1", more))
	}
	configure(first, "")
	d.Env = append(d.Env, "CHAT_API_KEY="+modeltest.Key)
	id := d.Serve().Submit(agent.Request{Goal: "Count the windows", Model: "chat/m"})
	d.Ended(id, "failed/error")

	configure(second, "")
	d.CLI("say", id, "At the new address").Succeed()
	seeing := second.Seen()[0]
	rig.Contains(t, seeing.Body, "Count the windows", `"tool_calls"`, "Recorder", "image_url")

	configure(second, "vision: no")
	d.CLI("say", id, "Without pictures").Succeed()
	blind := second.Seen()[1]
	rig.Equal(t, "pictures", len(blind.Images), 0)
	rig.Contains(t, blind.Body, "You cannot see the screen", "Count the windows", `"tool_calls"`, "I see.")

	configure(second, "actions: ui-tars")
	d.CLI("say", id, "In text").Succeed()
	writing := second.Seen()[2]
	rig.Equal(t, "tool calls in the history", strings.Contains(writing.Body, `"tool_calls"`), false)
	rig.Contains(t, writing.Body, "Action Space", "Count the windows", "I read.", "In text")
}
