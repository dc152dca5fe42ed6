package modeltest

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
)

type geminiPart struct {
	Text, ThoughtSignature string
	InlineData             *struct {
		MIMEType string
		Data     []byte
	}
	FunctionCall *struct {
		ID, Name string
		Args     struct {
			Safety json.RawMessage `json:"safety_decision"`
		}
	}
	FunctionResponse *struct {
		ID, Name string
		Parts    []geminiPart
		Response struct {
			Output, Error, Message string
			Acknowledged           string `json:"safety_acknowledgement"`
		}
	}
}

func (p geminiPart) isResponse() bool { return p.FunctionResponse != nil }

func inspectGemini(r *http.Request, body []byte) (seen Seen, err error) {
	var request struct {
		SystemInstruction struct{ Parts []geminiPart }
		Tools             []struct {
			ComputerUse          *struct{ Environment string }
			FunctionDeclarations []struct{ Name string }
		}
		Contents []struct {
			Role  string
			Parts []geminiPart
		}
	}
	if err := json.Unmarshal(body, &request); err != nil {
		return seen, err
	}
	if !strings.HasPrefix(r.URL.Path, "/v1beta/") {
		return seen, errors.New("computer use is documented only for v1beta")
	}
	for _, part := range request.SystemInstruction.Parts {
		seen.System += part.Text
	}
	for _, tool := range request.Tools {
		if tool.ComputerUse != nil && tool.ComputerUse.Environment == "ENVIRONMENT_DESKTOP" {
			seen.Tools = append(seen.Tools, "computer")
		}
		for _, function := range tool.FunctionDeclarations {
			seen.Tools = append(seen.Tools, function.Name)
		}
	}
	turn := geminiTurn{seen: &seen, flagged: map[string]bool{}}
	for i, content := range request.Contents {
		if content.Role != []string{"user", "model"}[i%2] || len(content.Parts) == 0 || len(request.Contents)%2 == 0 {
			return seen, fmt.Errorf("content %d is empty or out of turn", i)
		}
		seen.Told = ""
		if slices.ContainsFunc(content.Parts, geminiPart.isResponse) && slices.ContainsFunc(content.Parts, func(part geminiPart) bool { return !part.isResponse() }) {
			return seen, errors.New("a part beside function responses makes the model leak its thoughts")
		}
		err = errors.Join(err, turn.inspect(content.Parts))
		if content.Role == "user" {
			err = errors.Join(err, turn.open.checkAllAnswered())
		}
	}
	return seen, err
}

type geminiTurn struct {
	seen    *Seen
	open    pending
	flagged map[string]bool
}

func (t *geminiTurn) inspect(parts []geminiPart) (err error) {
	for _, part := range parts {
		switch call, response := part.FunctionCall, part.FunctionResponse; {
		case call != nil:
			if len(t.open) == 0 && part.ThoughtSignature != signature {
				return errors.New("a turn's first call has lost its thought signature")
			}
			t.open, t.flagged[call.ID] = append(t.open, call.ID+call.Name), call.Args.Safety != nil
		case response != nil:
			if t.flagged[response.ID] != (response.Response.Acknowledged == "true") {
				return errors.New("the safety decision is not acknowledged as it was asked")
			}
			if slices.ContainsFunc(response.Parts, func(part geminiPart) bool { return part.InlineData == nil || part.InlineData.MIMEType != "image/png" }) {
				return errors.New("a function response takes only PNG")
			}
			t.seen.Told += response.Response.Output + response.Response.Error + "\n" + response.Response.Message + "\n"
			err = errors.Join(err, t.open.answer(response.ID+response.Name), t.inspect(response.Parts))
		case part.InlineData != nil:
			err = errors.Join(err, t.seen.addImage(part.InlineData.MIMEType, part.InlineData.Data))
		case part.Text == "":
			return errors.New("a part is empty")
		default:
			t.seen.Told += part.Text + "\n"
		}
	}
	return err
}

func streamGemini(out output, reply Reply, number int) {
	send := func(parts, more string) {
		out.send("data: {\"candidates\":[{\"content\":{\"role\":\"model\",\"parts\":[%s]}%s}],\"usageMetadata\":{\"promptTokenCount\":%d,\"candidatesTokenCount\":%d}}\n\n",
			parts, more, InputTokens, OutputTokens)
	}
	for _, part := range halves(`{"text":%s}`, reply.Text) {
		send(part, "")
	}
	if out.cutShort(reply) {
		return
	}
	var parts []string
	for i, call := range reply.Calls {
		args, signed := call.Input, ""
		if i == 0 && reply.Safety != "" {
			args = fmt.Sprintf(`{"safety_decision":{"decision":"require_confirmation","explanation":%s},%s`, quote(reply.Safety), args[1:])
		}
		if i == 0 {
			signed = `,"thoughtSignature":"` + signature + `"`
		}
		parts = append(parts, fmt.Sprintf(`{"functionCall":{"id":"call_%d_%d","name":%q,"args":%s}%s}`, number, i, call.Name, args, signed))
	}
	// An answer with no call ends in a part that holds only the signature.
	if len(parts) == 0 {
		parts = []string{`{"text":"","thoughtSignature":"` + signature + `"}`}
	}
	send(strings.Join(parts, ","), `,"finishReason":"STOP"`)
}
