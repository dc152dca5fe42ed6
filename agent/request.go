package agent

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"path/filepath"
	"slices"
	"strings"

	"reins/agent/planner"
	"reins/agent/planner/models"
	"reins/agent/planner/script"
	"reins/hitl"
	"reins/store/config"
	"reins/tools"
	"reins/tools/private"
)

// The desktops that a task can ask for.
const (
	MainDesktop    = "main"
	PrivateDesktop = "private"
)

// Request asks for a task: a goal for a model, or a script.
type Request struct {
	Goal string `json:"goal,omitempty"`
	script.Script
	Allow   []string `json:"allow,omitempty"`
	Tools   []string `json:"tools,omitzero"` // nil offers them all
	Model   string   `json:"model,omitempty"`
	Desktop string   `json:"desktop,omitempty"`
	// Dir is where launch's relative paths start.
	Dir string `json:"dir,omitempty"`
}

func (r Request) isScript() bool { return r.Steps != nil }

// plan is a request that has been checked whole.
type plan struct {
	Request
	config  config.Config
	allow   []hitl.Scope
	tools   tools.Registry
	planner planner.Planner
}

// prepare checks a request, and changes nothing. A script begins after skip steps.
func (r *Runner) prepare(request Request, skip int) (p plan, err error) {
	p.Request = request
	if p.config, err = r.options.Home.Load(); err != nil {
		return p, &Refusal{Kind: NotNow, Err: err}
	}
	if err := p.checkForm(r.options.Tools); err != nil {
		return p, &Refusal{Kind: Invalid, Err: err}
	}
	if !p.isScript() {
		p.Model = cmp.Or(p.Model, p.config.Model, models.Default(r.options.Keys))
	}
	screen, noDesktop := r.screenSize(p)
	needsInput := slices.ContainsFunc(p.tools, func(tool tools.Tool) bool { return tool.Scope == hitl.Input })
	if p.isScript() {
		steps, err := script.New(p.Script, skip, p.tools, tools.NewView(screen, false))
		if err != nil {
			return p, &Refusal{Kind: Invalid, Err: err}
		}
		p.planner, needsInput = steps, steps.Needs(hitl.Input)
	} else if p.planner, err = models.Open(p.Model, r.options.Keys, p.tools); errors.Is(err, models.ErrNoKey) {
		return p, &Refusal{Kind: NotNow, Err: err}
	} else if err != nil {
		return p, &Refusal{Kind: Invalid, Err: err}
	}
	if noDesktop == nil && needsInput && p.Desktop == MainDesktop {
		noDesktop = r.options.Desks.Armed()
	}
	if noDesktop != nil {
		return p, &Refusal{Kind: NotNow, Err: noDesktop}
	}
	return p, nil
}

func (p *plan) checkForm(all tools.Registry) (err error) {
	p.Goal, p.Desktop = strings.TrimSpace(p.Goal), cmp.Or(strings.ToLower(p.Desktop), MainDesktop)
	switch {
	case p.isScript() == (p.Goal != ""):
		return errors.New("a task needs either a goal or steps")
	case p.isScript() && p.Model != "":
		return errors.New("a script uses no model: leave the model out")
	case p.Desktop != MainDesktop && p.Desktop != PrivateDesktop:
		return fmt.Errorf("the desktop must be %s or %s, not %q", MainDesktop, PrivateDesktop, p.Desktop)
	case p.Dir != "" && !filepath.IsAbs(p.Dir):
		return fmt.Errorf("dir must be a full path, not %q", p.Dir)
	}
	for _, text := range p.Allow {
		scope, err := hitl.ParseScope(text)
		if err != nil {
			return err
		}
		p.allow = append(p.allow, scope)
	}
	for name := range p.config.Clocks.Tools {
		if _, err := all.Find(name); err != nil {
			return fmt.Errorf("config.yaml, clocks.tools: %w", err)
		}
	}
	p.tools, err = all.Only(p.Tools)
	return err
}

// screenSize returns the largest screen there can be along with its error, so
// that a script's own faults are reported first.
func (r *Runner) screenSize(p plan) (image.Point, error) {
	if p.Desktop == PrivateDesktop {
		return p.privateSize(), private.Check()
	}
	desk, err := r.options.Desks.Person()
	if err != nil {
		return image.Pt(1<<15, 1<<15), err
	}
	return desk.Seat.Desktop().Bounds().Size(), nil
}

func (p plan) privateSize() image.Point {
	return image.Pt(p.config.Private.Width, p.config.Private.Height)
}

func (p plan) title() string {
	if p.isScript() {
		return shorten(cmp.Or(p.Name, "Untitled script"))
	}
	return shorten(cmp.Or(p.Name, p.Goal))
}

// shorten fits text on one line of a list.
func shorten(text string) string {
	const longest = 200
	short := fmt.Sprintf("%.*s", longest, text)
	if len(short) < len(text) {
		short += "…"
	}
	return strings.Join(strings.FieldsFunc(short, func(r rune) bool { return r == '\n' || r == '\r' }), " ")
}
