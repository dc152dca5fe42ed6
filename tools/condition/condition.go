// Package condition is what a step can wait for, or ask about: a window, an element,
// an image or a text on the screen, a file, or a value. Nothing here sends input.
package condition

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"time"

	"reins/hitl"
	"reins/tools"
	"reins/tools/locate"
	"reins/tools/textfile"
)

// Condition is the arguments that state one.
type Condition struct {
	Text    string            `json:"text,omitempty" jsonschema:"words that show"`
	Role    string            `json:"role,omitempty" jsonschema:"an element's role"`
	Name    string            `json:"name,omitempty" jsonschema:"all or part of an element's name"`
	Element *tools.ElementRef `json:"element,omitempty"`
	Image   string            `json:"image,omitempty"`
	Window  string            `json:"window,omitempty"`
	textfile.Content
	Comparison
	Gone bool `json:"gone,omitempty" jsonschema:"turns it round"`

	// since, if not nil, is what does not count, as it was there before the last action.
	since *baseline
	// writtenSince is when the steps began that must have written the file.
	writtenSince time.Time
}

// AsResult returns the condition as a check on the steps so far, which a file from before them does not pass.
func (c Condition) AsResult(env *tools.Env) Condition {
	if c.File != "" && !c.Gone {
		c.writtenSince = env.ActingSince
	}
	return c
}

// Anchor returns what the condition looks for on the screen. It is not set for a file.
func (c Condition) Anchor() locate.Anchor {
	anchor := locate.Anchor{Element: c.Element, Image: c.Image, Label: c.Text, Window: c.Window}
	if c.Role != "" || c.Name != "" {
		anchor.Element = &tools.ElementRef{ElementName: tools.ElementName{Role: c.Role, Name: c.Name}}
	}
	return anchor
}

// WatchesScreen implements tools.Watching.
func (c Condition) WatchesScreen() bool { return !c.IsSet() && !c.isComparison() }

// Images implements tools.Pictured.
func (c Condition) Images() []string { return c.Anchor().Images() }

// Check finds what is wrong with the arguments.
func (c Condition) Check() error {
	anchor := c.Anchor()
	switch {
	case c.isComparison() && (c.File != "" || anchor.IsSet()):
		return errors.New("value, contains, matches, above and below go with no file and nothing on the screen: keep a text with `as`, and test that value")
	case c.isComparison():
		return c.check(c.Equals)
	case c.IsSet() && anchor.IsSet():
		return errors.New("a file goes with nothing on the screen")
	case c.IsSet():
		return c.Content.Check()
	case !anchor.IsSet() || c.Element != nil && c.Role+c.Name != "":
		return errors.New("needs a window, an image, a file, a text, or an element's role or name")
	case c.Text != "" && (anchor.Element != nil || c.Image != ""):
		return errors.New("text goes only with a window")
	case c.Text != "" && strings.TrimSpace(c.Text) == "":
		return errors.New("text is empty")
	}
	return anchor.Check()
}

// Scopes returns what it needs consent for.
func (c Condition) Scopes(env *tools.Env) ([]hitl.Scope, error) {
	if c.isComparison() {
		return nil, nil
	}
	if c.IsSet() {
		return c.Content.Scopes(env)
	}
	return []hitl.Scope{hitl.Screen}, nil
}

// Describe goes after "wait for".
func (c Condition) Describe() string {
	switch {
	case c.isComparison() && c.Gone:
		return c.Value.quote() + " not to be " + c.wanted(c.Equals)
	case c.isComparison():
		return c.Value.quote() + " to be " + c.wanted(c.Equals)
	case c.IsSet() && c.Gone:
		return c.Content.Describe() + " no longer"
	case c.IsSet():
		return c.Content.Describe()
	case c.Gone:
		return c.Anchor().Describe() + " to be gone"
	}
	return c.Anchor().Describe()
}

// Statement goes after "if" or "until".
func (c Condition) Statement() string {
	var subject string
	yes, no := " is there", " is not there"
	switch {
	case c.isComparison():
		subject, yes, no = c.Value.quote(), " is "+c.wanted(c.Equals), " is not "+c.wanted(c.Equals)
	case c.Equals != nil:
		subject, yes, no = "the file "+tools.Quote(c.File), " holds "+tools.Quote(*c.Equals), " does not hold "+tools.Quote(*c.Equals)
	case c.IsSet():
		subject = c.Content.Describe()
	default:
		subject = c.Anchor().Describe()
	}
	if c.Gone {
		return subject + no
	}
	return subject + yes
}

// Await looks until the condition holds, or limit has passed. With a limit of 0 it looks once.
// If it does not hold, the error is an Unmet. The match is where it showed, if it is of something on the screen.
func (c Condition) Await(ctx context.Context, env *tools.Env, limit time.Duration) (locate.Match, error) {
	search, err := c.search(env)
	if err != nil {
		return locate.Match{}, err
	}
	if c.Gone {
		search = turnedRound(search)
	}
	if c.since != nil {
		search = c.since.onlyNew(env, search)
	}
	if c.isComparison() {
		limit = 0 // waiting changes no value
	}
	match, err := locate.Poll(ctx, limit, search)
	missing, unmet := errors.AsType[locate.NotFound](err)
	if !unmet {
		return match, err
	}
	if ctx.Err() != nil {
		return match, fmt.Errorf("%w while waiting for %s (%s)", context.Cause(ctx), c.Describe(), missing.Hint)
	}
	return match, Unmet{condition: c, after: limit, NotFound: missing}
}

func (c Condition) search(env *tools.Env) (locate.SearchFunc, error) {
	if c.WatchesScreen() {
		return locate.Search(env, c.Anchor(), locate.ToWait)
	}
	if c.isComparison() {
		return func(context.Context) (locate.Match, error) { return locate.Match{}, c.compare() }, nil
	}
	return func(context.Context) (locate.Match, error) { return locate.Match{}, c.lookAtFile(env) }, nil
}

func (c Condition) compare() error {
	holds, err := c.holds(c.Equals)
	if err != nil || holds {
		return err
	}
	return locate.NotFound{}
}

// lookAtFile takes a file that is still being written, or may not be read, for neither there nor gone.
func (c Condition) lookAtFile(env *tools.Env) error {
	err := c.Unmet(env, c.writtenSince)
	if err == nil {
		return nil
	}
	unsure := errors.Is(err, fs.ErrPermission) || c.Equals == nil && !errors.Is(err, fs.ErrNotExist)
	return locate.NotFound{Hint: err.Error(), Unsure: unsure}
}

// turnedRound finds what search does not. What could not be looked at is not taken for gone.
func turnedRound(search locate.SearchFunc) locate.SearchFunc {
	return func(ctx context.Context) (locate.Match, error) {
		_, err := search(ctx)
		missing, notFound := errors.AsType[locate.NotFound](err)
		switch {
		case err == nil:
			return locate.Match{}, locate.NotFound{Hint: "it is still there"}
		case notFound && !missing.Unsure:
			return locate.Match{}, nil
		}
		return locate.Match{}, err
	}
}

// Unmet says that a condition does not hold, or, if Unsure, that this could not be told.
type Unmet struct {
	locate.NotFound
	condition Condition
	after     time.Duration
}

func (u Unmet) Error() string {
	if u.condition.isComparison() {
		u.condition.Gone = !u.condition.Gone
		return u.condition.Statement()
	}
	if u.Is(tools.ErrGone) {
		return fmt.Sprintf("%s %s after %s: %s", u.condition.Describe(), tools.ErrGone, u.after, u.Hint)
	}
	return fmt.Sprintf("waited %s in vain for %s: %s", u.after, u.condition.Describe(), u.Hint)
}

// Is makes something that is missing from the screen count as tools.ErrGone.
func (u Unmet) Is(target error) bool {
	return target == tools.ErrGone && u.condition.WatchesScreen() && !u.condition.Gone
}
