//go:build clients

package clients

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"reins/cmd/reins/e2e/rig"
	"reins/hitl"
	"reins/ui/client"
)

// usualTimeout is when most clients give up on a call.
const usualTimeout = time.Minute

// desk is a person's session, with reins on its PATH and no daemon yet.
type desk struct {
	*rig.Reins
	t      *testing.T
	screen *rig.Screen
	home   string
}

func newDesk(t *testing.T, settings string) desk {
	d := desk{t: t, screen: rig.NewScreen(t), home: rig.ShortTempDir(t)}
	d.screen.WithBus()
	d.Reins = rig.NewHome(t, append(slices.Clone(d.screen.Env), "HOME="+d.home, "PATH="+filepath.Dir(rig.Binary)+":"+os.Getenv("PATH")), settings)
	return d
}

// start runs a client in the session, as if from the person's terminal.
func (d desk) start(moreEnv []string, name string, args ...string) *rig.Process {
	p := rig.Command(d.t, slices.Concat(d.Env, moreEnv), program(d.t, name), args...)
	p.Dir = d.home
	return p.Begin()
}

// findDaemon finds the daemon that a client has started. That it is in the person's home shows that REINS_HOME got through.
func (d desk) findDaemon() {
	var err error
	d.Client, err = client.Find(d.t.Context(), d.Home)
	rig.Must(d.t, err)
}

// checkArguments fails if the schema that a client has shown its model does not have, or does not allow, a call's arguments.
func checkArguments(shown json.RawMessage, call toolCall) error {
	var schema jsonschema.Schema
	var args map[string]any
	if err := json.Unmarshal(shown, &schema); err != nil {
		return err
	}
	if err := json.Unmarshal(call.args, &args); err != nil {
		return err
	}
	for name := range args {
		if schema.Properties[name] == nil {
			return fmt.Errorf("the model is not told of %s's %s: %s", call.tool, name, shown)
		}
	}
	resolved, err := schema.Resolve(nil)
	if err != nil {
		return err
	}
	return resolved.Validate(args)
}

// keepWaiting does what the words of a pending call say.
func keepWaiting(t *testing.T, call caller, pending outcome) outcome {
	t.Helper()
	round := regexp.MustCompile(`pending: .*Call keep_waiting with \{\W+round\W+(\d+)`).FindStringSubmatch(pending.text)
	if round == nil {
		t.Fatalf("the call is not pending: %s", pending.text)
	}
	return call("keep_waiting", `{"round":`+round[1]+`}`)
}

const clickSend = `{"element":{"role":"button","name":"Send"}}`

func TestEachClientClicksWaitsOutASlowApprovalAndIsStopped(t *testing.T) {
	t.Parallel()
	for name, connect := range map[string]func(desk) caller{
		"codex": underCodex, "gemini": underGemini, "inspector": underInspector, "inspector over http": underInspectorOverHTTP,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := newDesk(t, "")
			form, call := d.screen.Form("gtk"), connect(d)
			rig.Contains(t, call("wait", `{"for":{"role":"button","name":"Send"}}`).text, "It is at")
			d.findDaemon()

			pending := call("click", clickSend)
			rig.Contains(t, pending.text, "click waits for your user's approval")
			requests := d.Approvals()
			if len(requests) != 1 {
				t.Fatalf("%d requests wait", len(requests))
			}
			request := requests[0]
			approval := time.AfterFunc(time.Until(request.AskedAt.Add(usualTimeout+2*time.Second)), func() { d.Answer(request, hitl.Task) })
			defer approval.Stop()
			clicked := keepWaiting(t, call, pending)
			rig.Equal(t, "a picture came with "+clicked.text, clicked.hasImage, true)
			form.Sent(1)

			go func() {
				for len(d.screen.Held()) == 0 && t.Context().Err() == nil {
					time.Sleep(10 * time.Millisecond)
				}
				d.screen.Person().Chord()
			}()
			rig.Contains(t, call("key", `{"keys":"shift","hold_ms":600000}`).text, "stopped by Ctrl+Alt+Esc", "ask your user")
			rig.Contains(t, call("click", clickSend).text, "ask your user")
			rig.Equal(t, "keys held", len(d.screen.Held()), 0)
			rig.Equal(t, "forms sent", len(form.Lines(1)), 1)
		})
	}
}

// Gemini CLI ends a model that makes the same call five times in a row.
func TestGeminiTakesALongWaitForNoLoop(t *testing.T) {
	t.Parallel()
	call := underGemini(newDesk(t, "clocks: {mcp_call: 200ms}"))
	pending := call("shell", `{"command":"true"}`)
	for range 8 {
		pending = keepWaiting(t, call, pending)
	}
	rig.Contains(t, pending.text, "shell waits for your user's approval")
}
