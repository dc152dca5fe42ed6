package agent

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"unicode/utf8"

	"reins/agent/planner/script"
	"reins/store"
	"reins/store/jsontext"
	"reins/store/redact"
	"reins/tools"
)

const (
	// shortestSought is the shortest password that is also looked for in other text, which a shorter one would garble.
	shortestSought = 4
	// shortestInScript is the shortest of a script's secrets that is also taken out of its stored steps and values.
	// A shorter one, such as "admin", stands there by chance, and masking it would keep the script from being carried on.
	shortestInScript = 8
	// scrubsAtOnce is how many times a run cleans its log as it goes. A table of passwords is left to its end.
	scrubsAtOnce = 8
)

// taskSecrets are all that one run keeps out of the log and from its planner.
type taskSecrets struct {
	// all has the daemon's keys, the script's secrets, and what has been typed into password fields.
	all *redact.Redactor
	// inScript has those that the stored script must not hold.
	inScript *redact.Redactor
	// withheld says that the planner has been shown a mark in the place of a secret.
	withheld *atomic.Bool

	// The rest belongs to the run's goroutine.

	// maskedSteps are the script's steps, by position, that have a password written out in them.
	maskedSteps map[int]json.RawMessage
	// unscrubbed were found out after the log may have taken them.
	unscrubbed []string
	owed       bool // the log has yet to be cleaned of them
	scrubs     int
}

func (r *Runner) secretsOf(request Request) *taskSecrets {
	_, declared := request.Split(request.Script)
	long := slices.DeleteFunc(slices.Clone(declared), func(secret string) bool { return len(secret) < shortestInScript })
	return &taskSecrets{
		all: r.options.Secrets.With(declared...), inScript: r.options.Secrets.With(long...),
		withheld: new(atomic.Bool), maskedSteps: map[int]json.RawMessage{},
	}
}

func (s *taskSecrets) list() []string { return s.all.Secrets() }

func (s *taskSecrets) add(values ...string) { s.all.Add(values...) }

// mask removes the daemon's secrets and the task's.
func (p *plan) mask(text string) string { return p.secrets.all.Text(text) }

// registerSecrets takes note of what a call is about to type into a password field.
func (r *run) registerSecrets(c *call) {
	if c.aim.Unsure || len(c.aim.Secrets) == 0 {
		return
	}
	s, changed := r.secrets, false
	if position := c.step.Position; position > 0 && s.maskedSteps[position] == nil {
		step := r.Steps[position-1]
		if masked := maskLines(step, c.aim.Secrets); string(masked) != string(step) {
			s.maskedSteps[position], changed = masked, true
		}
	}
	sought := slices.DeleteFunc(slices.Clone(c.aim.Secrets), func(secret string) bool { return utf8.RuneCountInString(secret) < shortestSought })
	added := s.all.Add(sought...)
	s.inScript.Add(added...)
	if changed || len(added) > 0 {
		s.unscrubbed, s.owed = append(s.unscrubbed, added...), true
		r.scrub(false)
	}
}

// scrub cleans what was logged before a secret was known.
func (r *run) scrub(atEnd bool) {
	s := r.secrets
	if !s.owed || !atEnd && s.scrubs == scrubsAtOnce {
		return
	}
	s.scrubs++
	spec, err := r.spec()
	if err == nil {
		err = r.runner.options.Store.Scrub(r.taskID, s.unscrubbed, spec)
	}
	if err == nil {
		s.unscrubbed, s.owed = nil, false
	}
}

// maskArgs returns a call's arguments as the log is to have them.
func (r *run) maskArgs(c *call, args json.RawMessage) json.RawMessage {
	return redact.JSON(maskLines(args, c.aim.Secrets), r.mask)
}

// maskLines masks the passwords that stand whole between tabs and line breaks, as they are typed. It is safe for the shortest of them.
func maskLines(args json.RawMessage, passwords []string) json.RawMessage {
	if len(passwords) == 0 {
		return args
	}
	isPassword := map[string]bool{}
	for _, password := range passwords {
		isPassword[password] = password != ""
	}
	return jsontext.Change(args, func(_, text string) string {
		var masked strings.Builder
		for rest := text; rest != ""; {
			end := strings.IndexAny(rest, "\t\r\n")
			if end < 0 {
				end = len(rest)
			}
			if isPassword[rest[:end]] {
				masked.WriteString(redact.Mark)
			} else {
				masked.WriteString(rest[:end])
			}
			masked.WriteString(rest[end:min(end+1, len(rest))])
			rest = rest[min(end+1, len(rest)):]
		}
		return masked.String()
	})
}

// spec is what the log keeps for a later run, which inherits no permission and no secret.
func (p *plan) spec() ([]byte, error) {
	kept, mask := p.Request, p.secrets.inScript.Text
	kept.Allow, kept.Name, kept.Goal = nil, p.mask(p.Name), p.mask(p.Goal)
	kept.Values, _ = p.Split(p.Script)
	for _, values := range append(slices.Clip(kept.Rows), kept.Set) {
		for name, value := range values {
			values[name] = script.Text(mask(string(value)))
		}
	}
	kept.Params = maps.Clone(p.Params)
	for name, value := range kept.Params {
		if value != nil {
			kept.Params[name] = new(script.Text(mask(string(*value))))
		}
	}
	kept.Steps = slices.Clone(p.Steps)
	for i, step := range kept.Steps {
		if masked := p.secrets.maskedSteps[i+1]; masked != nil {
			step = masked
		}
		kept.Steps[i] = redact.JSON(step, mask)
	}
	return json.Marshal(kept)
}

var errMarkWritten = errors.New("the call holds " + redact.Mark + ", which stands for text that reins has withheld from you, and must not be written in its place: " +
	"leave that part as it is, as edit_file does with all that it is not told to replace, or tell the owner; nothing was sent")

// refuseMark keeps a planner from writing a mark back where the secret was.
func (r *run) refuseMark(tool tools.Tool, args json.RawMessage) (err error) {
	if tool.Looks || r.scripted() || !r.secrets.withheld.Load() {
		return nil
	}
	jsontext.Change(args, func(_, text string) string {
		if redact.HasMark(text) {
			err = errMarkWritten
		}
		return text
	})
	return err
}

// maskResult masks what a tool returned, which may have been cut in the middle of a secret.
func (r *run) maskResult(text string) string {
	masked := r.secrets.all.Excerpt(text)
	if masked != text && !r.scripted() {
		r.secrets.withheld.Store(true)
	}
	return masked
}

// hasMarks reports whether a task's model may have been shown a mark in an earlier run.
func hasMarks(past store.TaskDetail) bool {
	return slices.ContainsFunc(past.Runs, func(run store.Run) bool { return strings.Contains(run.Message, redact.Mark) }) ||
		slices.ContainsFunc(past.Steps, func(step store.Step) bool {
			return strings.Contains(step.Summary+step.Output+step.Error, redact.Mark)
		})
}
