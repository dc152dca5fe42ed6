package scripts

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"reins/agent"
	"reins/agent/planner/script"
	"reins/store/jsontext"
	"reins/store/redact"
	"reins/tools"
	"reins/ui/wire"
)

// Runnable prepares a script that Check has passed.
func Runnable(s script.Script, registry tools.Registry) (wire.Runnable, error) {
	return runnable(s, script.Values{}, registry)
}

// runnable takes from the values of an earlier run only whether there were any.
func runnable(s script.Script, last script.Values, registry tools.Registry) (wire.Runnable, error) {
	if s.TakesValues(last) && s.Params == nil {
		s.Params = map[string]*script.Text{}
	}
	data, err := json.Marshal(s)
	columns := s.Columns(nil)
	r := wire.Runnable{Script: string(data), Request: agent.Request{Goal: s.Goal}, Parameters: s.Parameters(last), TakesRows: len(columns.Used) > 0}
	// The start checks it again, with its values.
	if outline, err := inspect(s, registry); err == nil {
		r.Outline = &outline
	}
	for _, name := range slices.Concat(columns.Secret, passwordNames(s, registry)) {
		if s.Defaults()[name] == "" {
			r.Hidden = append(r.Hidden, name)
		}
	}
	if r.TakesRows && !s.TakesValues(last) {
		r.Notes = append(r.Notes, fmt.Sprintf("Without a table, {{%s}} is typed just as it stands, as the script has no params.", columns.Used[0]))
	}
	return r, err
}

// Again prepares a request that the log has kept. What the log has masked is asked for, and never typed as its mark.
func Again(logged agent.Request, registry tools.Registry) (r wire.Runnable, err error) {
	if logged.Steps != nil {
		if r, err = scriptAgain(logged.Script, logged.Values, registry); err != nil {
			return r, err
		}
	}
	r.Request = agent.Request{
		Goal: logged.Goal, Values: r.Request.Values, Tools: logged.Tools, Model: logged.Model,
		Desktop: logged.Desktop, Sandbox: logged.Sandbox, Dir: logged.Dir, Knowledge: logged.Knowledge,
	}
	if strings.Contains(logged.Goal, redact.Mark) {
		r.Notes = append(r.Notes, "The goal held a secret, which was not kept: "+redact.Mark+" stands in its place.")
	}
	if logged.Sandbox {
		r.Notes = append(r.Notes, "A sandbox's folders are permissions, so add them again.")
	}
	if logged.Profile != "" {
		r.Notes = append(r.Notes, fmt.Sprintf("Last time it had the profile %q, with its logins. To allow that again, name it under More choices.", logged.Profile))
	}
	return r, nil
}

func isMasked(value script.Text) bool { return strings.Contains(string(value), redact.Mark) }

func hasMasked(values map[string]script.Text) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(values)), isMasked)
}

func scriptAgain(s script.Script, last script.Values, registry tools.Registry) (wire.Runnable, error) {
	notKept := slices.Clone(s.Secrets)
	s.Params = maps.Clone(s.Params)
	for name, value := range s.Params {
		if value != nil && isMasked(*value) {
			s.Params[name], notKept = nil, append(notKept, name)
		}
	}
	for name, value := range last.Set {
		if isMasked(value) {
			notKept = append(notKept, name)
		}
	}
	s, added := askForMasked(s, last)
	// Only a script over rows can be replaced when it goes on.
	if last.Rows != nil {
		notKept = append(notKept, added...)
	}
	r, err := runnable(s, last, registry)
	for _, name := range notKept {
		r.NotKept = append(r.NotKept, script.Fold(name))
	}
	r.Hidden = append(r.Hidden, r.NotKept...)
	r.NeedsTable = len(last.SecretColumns) > 0 || slices.ContainsFunc(last.Rows, hasMasked)
	// A script over rows may go on by being given again whole, with all its values.
	givenAgain := r.NeedsTable || last.Rows != nil
	r.Request.Set = map[string]script.Text{}
	for name, value := range last.Set {
		name = script.Fold(name)
		if !slices.Contains(r.Hidden, name) {
			r.Request.Set[name] = value
		} else if givenAgain {
			r.NotKept = append(r.NotKept, name)
		}
	}
	switch {
	case r.NeedsTable:
		r.Notes = append(r.Notes, "Its table held secrets, which were not kept: choose it again.")
	case last.Rows != nil:
		r.Table = new(tableOf(script.Values{Rows: last.Rows, RowLines: last.RowLines}))
	}
	return r, err
}

// askForMasked puts a new secret in the place of each password that the steps spelled out, and returns their names.
func askForMasked(s script.Script, last script.Values) (_ script.Script, added []string) {
	if !slices.ContainsFunc(s.Steps, func(step json.RawMessage) bool { return isMasked(script.Text(step)) }) {
		return s, nil
	}
	hadMarks, taken := s.TakesValues(last), slices.Concat(s.Names(), s.Declared())
	s.Steps = s.Rewritten(func(position int, args json.RawMessage) json.RawMessage {
		return jsontext.Change(args, func(_, text string) string {
			if !hadMarks {
				text = script.Escape(text)
			}
			for strings.Contains(text, redact.Mark) {
				name := "password for step " + strconv.Itoa(position)
				for n := 2; slices.Contains(taken, name); n++ {
					name = fmt.Sprintf("password %d for step %d", n, position)
				}
				taken, added = append(taken, name), append(added, name)
				text = strings.Replace(text, redact.Mark, "{{"+name+"}}", 1)
			}
			return text
		})
	})
	s.Secrets = slices.Concat(s.Secrets, added)
	return s, added
}
