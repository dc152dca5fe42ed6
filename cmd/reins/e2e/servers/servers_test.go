//go:build servers && linux

package servers

import (
	"fmt"
	"net"
	"net/http"
	"os/exec"
	"strconv"
	"strings"
	"testing"
	"time"

	"reins/agent"
	"reins/agent/planner/model/chat"
	"reins/agent/planner/model/conversation"
	"reins/cmd/reins/e2e/rig"
	"reins/store"
)

const typing = `{"name": "type", "arguments": {"text": "Grüße"}}`

// serve starts a server on a free port, which stands for PORT in its arguments and its environment, and waits until path answers.
func serve(t *testing.T, env []string, path, program string, args ...string) (address string) {
	if _, err := exec.LookPath(program); err != nil {
		t.Fatalf("%v: `make test-servers` installs it", err)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	rig.Must(t, err)
	port := strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
	rig.Must(t, listener.Close())
	for _, list := range [][]string{env, args} {
		for i := range list {
			list[i] = strings.ReplaceAll(list[i], "PORT", port)
		}
	}
	server, address := rig.Command(t, append(rig.Environ(t), env...), program, args...).Begin(), "http://127.0.0.1:"+port
	t.Cleanup(func() {
		if log := server.Err.String(); t.Failed() {
			t.Logf("%s's log ends:\n%s", program, log[max(0, len(log)-3000):])
		}
	})
	rig.Eventually(t, program, func() bool {
		if server.Exited() {
			t.Fatalf("%s ended", program)
		}
		response, err := http.Get(address + path)
		return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
	})
	return address
}

// llamaServer serves a model that makes this call, and returns the settings that name it as chat/tiny.
func llamaServer(t *testing.T, call string, context int, more ...string) (url, settings string) {
	args := []string{"--model", writeModel(t, call), "--port", "PORT", "--ctx-size", strconv.Itoa(context), "--jinja", "--offline", "--parallel", "1", "--threads", "1"}
	url = serve(t, nil, "/health", "llama-server", append(args, more...)...) + "/v1"
	return url, fmt.Sprintf("models: {chat/tiny: {url: %q}}", url)
}

// ollama serves such a model as ollama/tiny, and returns the variable that names the server.
func ollama(t *testing.T, call string) (host string) {
	host = "OLLAMA_HOST=" + serve(t, []string{"OLLAMA_HOST=127.0.0.1:PORT", "OLLAMA_NO_CLOUD=1"}, "/api/version", "ollama", "serve")
	recipe := fmt.Sprintf("FROM %s\nTEMPLATE \"\"\"%s\"\"\"\nPARAMETER num_thread 1\n", writeModel(t, call), rig.MustRead(t, "testdata/template.ollama"))
	rig.Command(t, append(rig.Environ(t), host), "ollama", "create", "tiny", "--file", rig.WriteFile(t, "Modelfile", recipe)).Begin().Succeed()
	return host
}

// onEachServer runs a test with a daemon for which model makes this call, and a window that records.
func onEachServer(t *testing.T, call string, test func(t *testing.T, reins *rig.Reins, window *rig.Recorder, model string)) {
	t.Run("llama-server", func(t *testing.T) {
		screen := rig.NewScreen(t)
		_, settings := llamaServer(t, call, 49_152)
		test(t, rig.NewHome(t, screen.Env, settings).Serve(), screen.Recorder(), "chat/tiny")
	})
	t.Run("ollama", func(t *testing.T) {
		screen := rig.NewScreen(t)
		test(t, rig.NewHome(t, append(screen.Env, ollama(t, call)), "").Serve(), screen.Recorder(), "ollama/tiny")
	})
}

// runTask waits for as long as reins's own clocks do, as a server on busy cores outlasts the rig's patience.
func runTask(reins *rig.Reins, model, ending string) store.TaskDetail {
	id := reins.Submit(agent.Request{Goal: "Write", Model: model, Allow: []string{"input"}})
	for reins.Task(id).Status.Live() {
		time.Sleep(100 * time.Millisecond)
	}
	return reins.Ended(id, ending)
}

// The model ends only once the server has put the call's result into its prompt.
func TestATextOnlyModelWorksWithNoSetting(t *testing.T) {
	for name, call := range map[string]string{
		"a plain call": typing,
		"a batch":      `{"name": "batch", "arguments": {"steps": [{"type": {"text": "Grü"}}, {"type": {"text": "ße"}}]}}`,
	} {
		t.Run(name, func(t *testing.T) {
			onEachServer(t, call, func(t *testing.T, reins *rig.Reins, window *rig.Recorder, model string) {
				task := runTask(reins, model, "completed")
				rig.Equal(t, "the text", window.Text(), "Grüße")
				rig.Equal(t, "the look", task.Steps[0].Tool, "elements")
				rig.Equal(t, "the last words", task.Replies[len(task.Replies)-1].Text, lastWords)
				rig.Equal(t, "a follow-up's words", reins.CLI("say", task.ID, "Thanks").Succeed(), lastWords+"\n")
			})
		})
	}
}

// llama-server makes a grammar of the schemas, and lets a model write only what that allows.
func TestBothFormsOfAnElementGetThrough(t *testing.T) {
	for _, element := range []string{`7`, `{"name":"Save"}`} {
		onEachServer(t, `{"name": "click", "arguments": {"element": `+element+`}}`, func(t *testing.T, reins *rig.Reins, _ *rig.Recorder, model string) {
			rig.Equal(t, "the arguments", string(runTask(reins, model, "completed").Steps[1].Args), `{"element":`+element+`}`)
		})
	}
}

func TestLlamaServerSaysHowLargeItsContextIs(t *testing.T) {
	url, settings := llamaServer(t, typing, 3072)
	profile, err := chat.New(conversation.Options{Model: "tiny", BaseURL: url}).Prepare(t.Context())
	rig.Must(t, err)
	rig.Equal(t, "the size at which the history is summed up", profile.MaxTokens, 2048)
	reins := rig.NewHome(t, rig.NewScreen(t).Env, settings).Serve()
	rig.Contains(t, runTask(reins, "chat/tiny", "failed/error").Detail, "does not fit", "3072")
}

func TestLoginChecksAKeyWithLlamaServer(t *testing.T) {
	const key = "a-key-0123456789"
	screen := rig.NewScreen(t)
	_, settings := llamaServer(t, typing, 49_152, "--api-key", key)
	reins, window := rig.NewHome(t, screen.Env, settings).Serve(), screen.Recorder()
	login := func(key string) *rig.Process {
		command := rig.Command(t, reins.Env, rig.Binary, "login", "chat")
		command.Stdin = strings.NewReader(key)
		return command.Begin()
	}
	rig.Equal(t, "the exit code for a wrong key", login("another").Code(), 1)
	rig.Contains(t, runTask(reins, "chat/tiny", "failed/error").Detail, "401", "reins login chat")
	rig.Contains(t, login(key).Succeed(), "The key works")
	runTask(reins, "chat/tiny", "completed")
	rig.Equal(t, "the text", window.Text(), "Grüße")
}

func TestTheDoctorFindsThatTheModelDidNotDoTheTask(t *testing.T) {
	onEachServer(t, typing, func(t *testing.T, reins *rig.Reins, _ *rig.Recorder, model string) {
		doctor := reins.CLI("doctor", "--model", model)
		rig.Equal(t, "the exit code", doctor.Code(), 1)
		rig.Contains(t, doctor.Out.String(), "ok    service", "ok    tool calls", "warn  vision", "fail  keyboard")
	})
}
