package journal

import (
	"encoding/json"
	"slices"
	"strings"
	"sync/atomic"
	"unicode/utf8"

	"reins/store/config"
	"reins/store/jsontext"
	"reins/store/redact"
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

// Secrets are all that one run keeps out of the log and from its planner.
type Secrets struct {
	// Withheld says that the planner has been shown a mark in the place of a secret. Runs may share it.
	Withheld *atomic.Bool

	// all has the daemon's keys, the script's secrets, and what has been typed into password fields.
	all *redact.Redactor
	// inScript has those that the stored script must not hold.
	inScript *redact.Redactor

	// The rest belongs to the run's goroutine.

	// typedAt has the passwords that a script's steps first typed, by position.
	typedAt map[int][]string
	// unscrubbed were found out after the log may have taken them.
	unscrubbed []string
	scrubOwed  bool
}

// NewSecrets starts with the daemon's, and those that a script declares.
func NewSecrets(daemon *config.Secrets, declared []string) *Secrets {
	long := slices.DeleteFunc(slices.Clone(declared), func(secret string) bool { return len(secret) < shortestInScript })
	return &Secrets{Withheld: new(atomic.Bool), all: daemon.With(declared...), inScript: daemon.With(long...), typedAt: map[int][]string{}}
}

// Own lists the secrets that are not the daemon's, for the task's next run to Inherit.
func (s *Secrets) Own() []string { return s.all.Secrets() }

// Inherit adds secrets of which the log is clean already.
func (s *Secrets) Inherit(secrets []string) {
	s.all.Add(secrets...)
	s.inScript.Add(secrets...)
}

// Mask replaces each secret in text.
func (s *Secrets) Mask(text string) string { return s.all.Text(text) }

// MaskExcerpt is Mask for what a tool returned, which may have been cut in the middle of a secret.
func (s *Secrets) MaskExcerpt(text string) string { return s.all.Excerpt(text) }

// Stream starts a text that comes in pieces.
func (s *Secrets) Stream() *redact.Stream { return s.all.Stream() }

// MaskArgs returns a call's arguments as the log is to have them. passwords are those that the call types.
func (s *Secrets) MaskArgs(args json.RawMessage, passwords []string) json.RawMessage {
	return redact.JSON(maskLines(args, passwords), s.Mask)
}

// MaskScriptValue returns a value as the stored script is to have it.
func (s *Secrets) MaskScriptValue(value string) string { return s.inScript.Text(value) }

// MaskScriptStep returns the arguments of the step at a position, from 1, as the stored script is to have it.
func (s *Secrets) MaskScriptStep(position int, args json.RawMessage) json.RawMessage {
	return redact.JSON(maskLines(args, s.typedAt[position]), s.inScript.Text)
}

// Reworded returns an error that has another text, such as its own with the secrets masked.
func Reworded(err error, text string) error { return reworded{text: text, cause: err} }

type reworded struct {
	text  string
	cause error
}

func (r reworded) Error() string { return r.text }

func (r reworded) Unwrap() error { return r.cause }

// AddPasswords takes note of what a call types into a password field; position is the call's in a script, or 0.
// It returns those that are new and long enough to be looked for in other text, and whether anything is new.
func (s *Secrets) AddPasswords(passwords []string, position int) (sought []string, changed bool) {
	tooShort := func(secret string) bool { return utf8.RuneCountInString(secret) < shortestSought }
	sought = s.all.Add(slices.DeleteFunc(slices.Clone(passwords), tooShort)...)
	s.inScript.Add(sought...)
	firstAtPosition := position > 0 && s.typedAt[position] == nil && len(passwords) > 0
	if firstAtPosition {
		s.typedAt[position] = passwords
	}
	return sought, firstAtPosition || len(sought) > 0
}

// RegisterPasswords is AddPasswords for a run that has begun. It also removes them from what has been logged so far.
func (j *Journal) RegisterPasswords(passwords []string, position int) {
	s := j.Secrets()
	sought, changed := s.AddPasswords(passwords, position)
	s.unscrubbed, s.scrubOwed = append(s.unscrubbed, sought...), s.scrubOwed || changed
	if s.scrubOwed && j.scrubs < scrubsAtOnce {
		j.scrubs++
		j.Scrub()
	}
}

// RegisterSecret is RegisterPasswords for a value that a script declares secret, which counts at any length.
func (j *Journal) RegisterSecret(value string) {
	j.RegisterPasswords([]string{value}, 0)
	j.Secrets().all.Add(value)
}

// Scrub cleans the log of the passwords that it may have taken before they were known.
func (j *Journal) Scrub() {
	s := j.Secrets()
	if !s.scrubOwed {
		return
	}
	spec, err := j.options.Spec()
	if err == nil && j.options.Store.Scrub(j.options.TaskID, s.unscrubbed, spec) == nil {
		s.unscrubbed, s.scrubOwed = nil, false
	}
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
