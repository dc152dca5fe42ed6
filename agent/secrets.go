package agent

import (
	"encoding/json"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"reins/store"
)

const (
	// shortestSought is the shortest password that is also looked for in other text, which a shorter one would garble.
	shortestSought = 4
	// scrubsAtOnce is how many times a run cleans its log as it goes. A table of passwords is left to its end.
	scrubsAtOnce = 8
)

// taskSecrets are a script's secrets, and what has been typed into password fields.
type taskSecrets struct {
	mu     sync.Mutex
	values []string // longest first, as one may lie inside another
	scrubs int
	owed   bool // the log may still hold one
}

func (s *taskSecrets) list() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.values
}

// add reports whether any is new.
func (s *taskSecrets) add(values ...string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	all := slices.Concat(s.values, values)
	slices.SortFunc(all, func(a, b string) int { return 2*(len(b)-len(a)) + strings.Compare(a, b) })
	all = slices.Compact(all)
	grew := len(all) > len(s.values)
	s.values = all
	return grew
}

// mask removes the daemon's secrets and the task's.
func (r *run) mask(text string) string {
	return store.Hide(r.runner.options.Secrets.Mask(text), r.secrets.list())
}

// learn takes note of what a call is about to type into a password field.
func (r *run) learn(c *call) {
	sought := slices.DeleteFunc(slices.Clone(c.aim.Secrets), func(secret string) bool { return utf8.RuneCountInString(secret) < shortestSought })
	if !c.aim.Unsure && len(sought) > 0 && r.secrets.add(sought...) {
		r.scrub(false)
	}
}

// scrub cleans what was logged before a secret was known, or that came in pieces.
func (r *run) scrub(atEnd bool) {
	s := &r.secrets
	if s.scrubs++; atEnd && !s.owed {
		return
	}
	if s.owed = true; atEnd || s.scrubs <= scrubsAtOnce {
		s.owed = r.runner.options.Store.Scrub(r.taskID, s.list()) != nil
	}
}

// maskArgs returns a call's arguments as the log is to have them.
func (r *run) maskArgs(c *call, args json.RawMessage) json.RawMessage {
	if len(c.aim.Secrets)+len(r.secrets.list()) == 0 {
		return args
	}
	own := map[string]bool{}
	for _, secret := range c.aim.Secrets {
		own[secret] = secret != ""
	}
	return store.ChangeText(args, func(text string) string {
		var masked strings.Builder
		for rest := text; rest != ""; {
			end := strings.IndexAny(rest, "\t\r\n")
			if end < 0 {
				end = len(rest)
			}
			if own[rest[:end]] {
				masked.WriteString(store.Hidden)
			} else {
				masked.WriteString(rest[:end])
			}
			masked.WriteString(rest[end:min(end+1, len(rest))])
			rest = rest[min(end+1, len(rest)):]
		}
		return r.mask(masked.String())
	})
}
