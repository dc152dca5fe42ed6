//go:build clients

package clients

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"path/filepath"
	"slices"

	"google.golang.org/genai"

	"reins/cmd/reins/e2e/rig"
)

const geminiModel = "gemini-2.5-pro"

// underGemini starts Gemini CLI with the manual's settings.
func underGemini(d desk) caller {
	m := newModel(d.t, "POST /v1beta/models/"+geminiModel+":streamGenerateContent", replyAsGemini)
	m.routes.HandleFunc("POST /v1beta/models/"+geminiModel+":countTokens", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `{"totalTokens":1000}`)
	})
	var settings map[string]json.RawMessage
	for _, text := range []string{documented(d.t, "Gemini CLI"), `{"security":{"auth":{"selectedType":"gemini-api-key"}},"telemetry":{"enabled":false},
		"privacy":{"usageStatisticsEnabled":false},"general":{"enableAutoUpdate":false,"enableAutoUpdateNotification":false}}`} {
		rig.Must(d.t, json.Unmarshal([]byte(text), &settings))
	}
	text, err := json.Marshal(settings)
	rig.Must(d.t, err)
	writeSettings(d.t, filepath.Join(d.home, ".gemini", "settings.json"), string(text))
	env := []string{"GEMINI_API_KEY=stand-in", "GOOGLE_GEMINI_BASE_URL=" + m.URL, "GEMINI_CLI_TRUST_WORKSPACE=true"}
	return m.through(d.start(env, "gemini", "--model", geminiModel, "--prompt", "Fill in the form."))
}

func replyAsGemini(m *model, body []byte, w io.Writer) error {
	var request struct {
		Contents []struct{ Parts []geminiPart }
		Tools    []struct{ FunctionDeclarations []geminiFunction }
	}
	if err := json.Unmarshal(body, &request); err != nil {
		return err
	}
	if parts := request.Contents[len(request.Contents)-1].Parts; parts[0].FunctionResponse != nil {
		m.outcomes <- geminiOutcome(parts)
	}
	wanted, err := m.next()
	if err != nil {
		return err
	}
	call, offered := genai.FunctionCall{Name: "mcp_reins_" + wanted.tool}, request.Tools[0].FunctionDeclarations
	at := slices.IndexFunc(offered, func(f geminiFunction) bool { return f.Name == call.Name })
	if at < 0 {
		return errors.New("the model is not offered " + call.Name)
	}
	if err := errors.Join(checkArguments(offered[at].ParametersJSONSchema, wanted), json.Unmarshal(wanted.args, &call.Args)); err != nil {
		return err
	}
	// Gemini CLI adds this argument to every tool, and tells the model to set it for a call that depends on the last.
	call.Args["wait_for_previous"] = true
	content := genai.NewContentFromParts([]*genai.Part{{FunctionCall: &call}}, genai.RoleModel)
	return sendEvent(w, genai.GenerateContentResponse{Candidates: []*genai.Candidate{{Content: content, FinishReason: genai.FinishReasonStop}}})
}

// geminiPart leaves out the thought signature, which Gemini CLI does not send as the base64 that genai.Part wants.
type geminiPart struct {
	FunctionResponse *genai.FunctionResponse
	InlineData       *genai.Blob
}

type geminiFunction struct {
	Name                 string
	ParametersJSONSchema json.RawMessage
}

func geminiOutcome(parts []geminiPart) outcome {
	var got outcome
	for _, value := range parts[0].FunctionResponse.Response {
		text, _ := value.(string) // any other kind leaves no text, which fails the test
		got.text += text
	}
	got.hasImage = slices.ContainsFunc(parts, func(part geminiPart) bool { return part.InlineData != nil })
	return got
}
