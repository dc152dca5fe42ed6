package agent

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"reins/agent/planner"
	"reins/agent/planner/models"
	"reins/agent/planner/script"
	"reins/control/userpath"
	"reins/hitl"
	"reins/store"
	"reins/store/config"
	"reins/store/redact"
	"reins/tools"
	"reins/tools/belt"
	"reins/tools/private"
	"reins/tools/spelling"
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
	script.Values
	// Rehearse asks before each action.
	Rehearse bool     `json:"rehearse,omitempty"`
	Allow    []string `json:"allow,omitempty"`
	Tools    []string `json:"tools,omitzero"` // nil offers them all
	Model    string   `json:"model,omitempty"`
	Desktop  string   `json:"desktop,omitempty"`
	// Profile names the kept profile that a private desktop's applications use.
	Profile string `json:"profile,omitempty"`
	// On names a worker of the fleet, a label, or any.
	On string `json:"on,omitempty"`
	// Dir is where relative paths start.
	Dir string `json:"dir,omitempty"`
	// Knowledge is a folder of documents for the retrieve tool.
	Knowledge string `json:"knowledge,omitempty"`
}

func (r Request) isScript() bool { return r.Steps != nil }

func (r Request) checkKind() error {
	if hasGoal := strings.TrimSpace(r.Goal) != ""; r.isScript() == hasGoal && (!hasGoal || r.Model == "") {
		return refuse(Invalid, "a task needs either a goal or steps")
	}
	return nil
}

// plan is a request that has been checked whole.
type plan struct {
	Request
	config  config.Config
	allow   []hitl.Scope
	tools   tools.Registry
	planner planner.Planner // nil for an MCP client
	script  *script.Planner // nil unless the task is one; it stays while a subtask's model is the planner
	secrets *taskSecrets
	// needsInput says that the run may use the mouse or the keyboard.
	needsInput bool
	// What setup is to add to the tools.
	listsSkills, connects bool
	// reopen makes the planner anew for more tools. It is nil once its history may have begun.
	reopen func(tools.Registry) (planner.Planner, error)
}

func (r *Runner) prepare(request Request, _ int) (plan, error) { return r.prepareFrom(request, nil) }

// prepareFrom checks a request, and changes nothing. A script goes on from the cursor, unless that is nil.
func (r *Runner) prepareFrom(request Request, from *store.Cursor) (plan, error) {
	request.Goal = strings.TrimSpace(request.Goal)
	switch err := request.checkKind(); {
	case err != nil:
		return plan{}, err
	case request.On != "":
		return plan{}, refuse(NotNow, "this daemon is in no fleet: start it with `reins serve --fleet URL`")
	case request.isScript():
		return r.prepareWith(request, r.options.Tools, func(p *plan, screen image.Point) error { return r.openScript(p, screen, from) })
	case len(request.Set) > 0 || request.Rows != nil:
		return plan{}, refuse(Invalid, "values and rows are for a script, not for a goal")
	}
	return r.prepareWith(request, append(slices.Clip(r.options.Tools), askUserTool()), func(p *plan, _ image.Point) (err error) {
		p.Model = cmp.Or(p.Model, models.Default(p.config, r.options.Keys))
		model, settings := p.Model, p.config
		p.reopen = func(offered tools.Registry) (planner.Planner, error) {
			return models.Open(model, settings, r.options.Keys, offered)
		}
		p.listsSkills, p.connects = p.tools.Has("skill"), p.tools.Has("mcp")
		p.tools = r.forModel(p.tools, p.Knowledge).Without("skill")
		p.planner, err = p.reopen(p.tools)
		return err
	})
}

// openScript also makes sure of the model, if there is one to take over.
func (r *Runner) openScript(p *plan, screen image.Point, from *store.Cursor) error {
	p.Script.Goal = p.Goal
	steps, err := script.New(p.Script, script.Options{Values: p.Values, From: from, HandOver: p.Model != "", Tools: p.tools, View: tools.NewView(screen, tools.ScreenPixels)})
	if err != nil {
		return err
	}
	p.script, p.planner, p.connects = steps, steps, p.tools.Has("mcp") && (steps.Uses("mcp") || steps.Uses("subtask"))
	p.needsInput = slices.ContainsFunc(p.tools, func(tool tools.Tool) bool { return tool.SendsInput && steps.Uses(tool.Name) })
	if p.Model == "" {
		return nil
	}
	if !p.tools.Has("subtask") {
		return errors.New("a model takes a script over as a subtask: add subtask to the tools")
	}
	_, err = models.Open(p.Model, p.config, r.options.Keys, nil)
	return err
}

// withheldFromClients is one for all MCP runs, as a client's model remembers what it read from one session to the next.
var withheldFromClients atomic.Bool

func (r *Runner) prepareRemote(request Request) (plan, error) {
	return r.prepareWith(request, belt.ForClients(r.options.Tools), func(p *plan, _ image.Point) error {
		p.secrets.withheld = &withheldFromClients
		return nil
	})
}

// prepareWith is what all kinds of planner share; open adds the planner itself.
func (r *Runner) prepareWith(request Request, offered tools.Registry, open func(p *plan, screen image.Point) error) (p plan, err error) {
	p.Request, p.secrets = request, r.secretsOf(request)
	// A message about a faulty value quotes it.
	defer func() {
		if refusal, refused := errors.AsType[*Refusal](err); refused {
			err = &Refusal{Kind: refusal.Kind, Err: masked{text: p.mask(refusal.Error()), error: refusal.Err}}
		}
	}()
	if p.config, err = r.loadConfig(); err != nil {
		return p, &Refusal{Kind: NotNow, Err: err}
	}
	if err = p.checkSettings(); err == nil {
		p.tools, err = offered.Only(p.Tools)
	}
	if err != nil {
		return p, &Refusal{Kind: Invalid, Err: err}
	}
	p.needsInput = slices.ContainsFunc(p.tools, func(tool tools.Tool) bool { return tool.SendsInput })
	screen, noDesktop := r.screenSize(p)
	if err := open(&p, screen); errors.Is(err, models.ErrNotSetUp) {
		return p, &Refusal{Kind: NotNow, Err: err}
	} else if err != nil {
		return p, &Refusal{Kind: Invalid, Err: err}
	}
	if noDesktop == nil && p.needsInput && p.Desktop == MainDesktop {
		noDesktop = r.options.Desks.Armed()
	}
	if noDesktop != nil {
		return p, &Refusal{Kind: NotNow, Err: noDesktop}
	}
	return p, nil
}

func (r *Runner) loadConfig() (config.Config, error) {
	settings, err := r.options.Home.Load(spelling.Hint)
	for name := range settings.Clocks.Tools {
		if _, unknown := r.options.Tools.Find(name); unknown != nil {
			return settings, fmt.Errorf("%s, clocks.tools: %w", r.options.Home.ConfigPath(), unknown)
		}
	}
	return settings, err
}

// withProfileGrant grants the profile that a new task names. A follow-up inherits no grant, and is asked.
func (r Request) withProfileGrant() Request {
	if r.Profile != "" {
		r.Allow = append(slices.Clip(r.Allow), string(hitl.Profile.Narrowed(r.Profile)))
	}
	return r
}

func (p *plan) checkSettings() error {
	p.Dir = userpath.Expand(p.Dir)
	if p.Profile != "" {
		if _, err := hitl.ProfileScope(p.Profile); err != nil {
			return err
		}
		p.Desktop = cmp.Or(p.Desktop, PrivateDesktop)
	}
	switch p.Desktop = cmp.Or(strings.ToLower(p.Desktop), MainDesktop); {
	case p.Desktop != MainDesktop && p.Desktop != PrivateDesktop:
		return fmt.Errorf("the desktop must be %s or %s, not %q", MainDesktop, PrivateDesktop, p.Desktop)
	case p.Desktop == MainDesktop && p.Profile != "":
		return errors.New("a profile is for a private desktop: on the main one, applications use your own settings")
	case p.Dir != "" && !filepath.IsAbs(p.Dir):
		return fmt.Errorf("dir must be a full path, not %q", p.Dir)
	}
	if p.Knowledge != "" {
		p.Knowledge = userpath.Real(p.Dir, p.Knowledge)
		if info, err := os.Stat(p.Knowledge); err != nil || !info.IsDir() {
			return fmt.Errorf("knowledge must be a folder, and there is none at %s", p.Knowledge)
		}
	}
	for _, text := range p.Allow {
		scope, err := hitl.ParseScope(text, p.Dir)
		if err != nil {
			return err
		}
		p.allow = append(p.allow, scope)
	}
	return nil
}

// screenSize returns the largest screen there can be along with its error, so
// that a script's own faults are reported first.
func (r *Runner) screenSize(p plan) (image.Point, error) {
	if p.Desktop == PrivateDesktop {
		return p.privateSize(), private.Check()
	}
	desk, err := r.options.Desks.Person()
	if err != nil {
		return tools.LargestScreen, err
	}
	return desk.Seat.Desktop().Bounds().Size(), nil
}

func (p plan) privateSize() image.Point {
	return image.Pt(p.config.Private.Width, p.config.Private.Height)
}

// heading is what a task is called, at any length and with any secret in it.
func (r *Request) heading() string {
	if r.Steps != nil {
		return cmp.Or(r.Name, "Untitled script")
	}
	return cmp.Or(r.Name, r.Goal)
}

func (r Request) title() string {
	_, secrets := r.Split(r.Script)
	return shorten(redact.New(secrets...).Text(r.heading()))
}

// title masks first, as a secret that has been cut is harder to find.
func (p *plan) title() string { return shorten(p.mask(p.heading())) }

// shorten fits text on one line of a list.
func shorten(text string) string {
	short := tools.Shorten(text, 200)
	return strings.Join(strings.FieldsFunc(short, func(r rune) bool { return r == '\n' || r == '\r' }), " ")
}
