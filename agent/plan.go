package agent

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"reins/agent/journal"
	"reins/agent/planner"
	"reins/agent/planner/script"
	"reins/control/userpath"
	"reins/hitl"
	"reins/store/config"
	"reins/tools"
	"reins/tools/spelling"
)

// plan is a request that has been checked whole. It does not change once its run has been admitted.
type plan struct {
	Request
	config  config.Config
	allow   []hitl.Scope
	tools   tools.Registry
	secrets *journal.Secrets
	role    role
}

// makePlan checks what all kinds of task share, and changes nothing. cast adds the role of the task's planner.
func (r *Runner) makePlan(request Request, offered tools.Registry, cast func(*plan) (role, error)) (*plan, error) {
	p := &plan{Request: request, secrets: request.secrets(r.options.Secrets)}
	kind, err := r.fillPlan(p, offered, cast)
	if err != nil {
		// A message about a faulty value quotes it.
		return nil, &Refusal{Kind: kind, Err: journal.Reworded(err, p.secrets.Mask(err.Error()))}
	}
	return p, nil
}

func (r *Runner) fillPlan(p *plan, offered tools.Registry, cast func(*plan) (role, error)) (_ RefusalKind, err error) {
	if p.config, err = r.loadConfig(); err != nil {
		return NotNow, err
	}
	if err = p.checkSettings(); err != nil {
		return Invalid, err
	}
	if p.tools, err = offered.Only(p.Tools); err != nil {
		return Invalid, err
	}
	if err = p.Flatten(offered); err != nil {
		return Invalid, err
	}
	p.role, err = cast(p)
	switch {
	case errors.Is(err, planner.ErrNotSetUp):
		return NotNow, err
	case err != nil:
		return Invalid, err
	case !p.role.needsDesktop:
		return Invalid, nil
	}
	_, err = r.screenSize(p)
	if err == nil && p.role.sendsInput && p.Desktop == MainDesktop {
		err = r.options.Desktops.Armed()
	}
	return NotNow, err
}

func (r *Runner) loadConfig() (config.Config, error) {
	settings, err := r.options.Home.Load(spelling.Hint)
	for name := range settings.Clocks.Tools {
		if _, unknown := r.options.Tools.All().Find(name); unknown != nil {
			return settings, fmt.Errorf("%s, clocks.tools: %w", r.options.Home.ConfigPath(), unknown)
		}
	}
	return settings, err
}

func (p *plan) checkSettings() error {
	p.Dir = userpath.Expand(p.Dir)
	if p.Profile != "" {
		if _, err := hitl.ProfileScope(p.Profile); err != nil {
			return err
		}
		p.Desktop = cmp.Or(p.Desktop, PrivateDesktop)
	}
	p.Desktop = cmp.Or(strings.ToLower(p.Desktop), MainDesktop)
	switch {
	case p.Desktop != MainDesktop && p.Desktop != PrivateDesktop:
		return fmt.Errorf("the desktop must be %s or %s, not %q", MainDesktop, PrivateDesktop, p.Desktop)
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
func (r *Runner) screenSize(p *plan) (image.Point, error) {
	if p.Desktop == PrivateDesktop {
		return p.privateSize(), r.options.Desktops.CheckPrivate()
	}
	desk, err := r.options.Desktops.Person()
	if err != nil {
		return tools.LargestScreen, err
	}
	return desk.Seat.Desktop().Bounds().Size(), nil
}

func (p *plan) privateSize() image.Point {
	return image.Pt(p.config.Private.Width, p.config.Private.Height)
}

// title masks first, as a secret that has been cut is harder to find.
func (p *plan) title() string { return tools.Headline(p.secrets.Mask(p.heading())) }

// spec is what the log keeps for a later run, which inherits no permission and no secret.
func (p *plan) spec() ([]byte, error) {
	mask := func(value script.Text) script.Text { return script.Text(p.secrets.MaskScriptValue(string(value))) }
	kept := p.Request
	kept.Allow, kept.Name, kept.Goal = nil, p.secrets.Mask(p.Name), p.secrets.Mask(p.Goal)
	kept.Values, _ = p.Split(p.Script)
	for _, values := range append(slices.Clip(kept.Rows), kept.Set) {
		for name, value := range values {
			values[name] = mask(value)
		}
	}
	kept.Params = maps.Clone(p.Params)
	for name, value := range kept.Params {
		if value != nil {
			kept.Params[name] = new(mask(*value))
		}
	}
	kept.Steps = p.Rewritten(p.secrets.MaskScriptStep)
	return json.Marshal(kept)
}
