package field

import (
	"context"
	"errors"
	"image"
	"slices"
	"sync/atomic"

	"reins/tools"
	"reins/tools/desktop"
)

// uncommitted holds, for each run, the proofreader of the last typed line, if no Enter or Tab has ended that line.
var uncommitted tools.PerRun[atomic.Pointer[Proofreader]]

// ForgetUncommitted accepts whatever has become of the run's last typed line.
func ForgetUncommitted(env *tools.Env) { uncommitted.Of(env.Resources).Store(nil) }

// resume takes over that proofreader for a step that would commit its line, and reads the field again, as a completion may come late.
// It returns nil if there is none in the step's window.
func resume(ctx context.Context, env *tools.Env) *Proofreader {
	p := uncommitted.Of(env.Resources).Swap(nil)
	if p == nil || p.window.ID != env.Aim.Window.ID {
		return nil
	}
	p.found, p.notes = p.compare(ctx, p.typed), nil
	return p
}

// refusal is nil unless a script is about to commit a completion.
func (p *Proofreader) refusal() error {
	if p == nil || p.found.verdict != completed || !p.env.Seat.Scripted() {
		return nil
	}
	return errors.New(p.found.words + ", which this step would commit: " + advice)
}

// RefuseCompletion must come before input that commits a field. In a script it fails
// if the application has completed the text of an earlier step, and the ending still stands selected.
func RefuseCompletion(ctx context.Context, env *tools.Env) error { return resume(ctx, env).refusal() }

// CommitAt is Commit for a click. A canvas shows what it has made of the last typed line only afterwards.
func CommitAt(ctx context.Context, env *tools.Env, at image.Point, click func() error) (notes string, err error) {
	p := resume(ctx, env)
	err = p.refusalAt(ctx, at)
	if err == nil {
		err = click()
	}
	if err != nil || p == nil || p.line.area.Empty() {
		return "", err
	}
	if at.In(p.line.area) {
		uncommitted.Of(env.Resources).Store(p) // the line is still being edited
		return "", nil
	}
	err = env.Seat.AwaitHandled(ctx)
	if err == nil {
		err = p.checkCanvas(ctx, "this click")
	}
	return p.Notes(), err
}

// refusalAt is refusal for a click, which may also be meant for the field itself or for one of its suggestions.
func (p *Proofreader) refusalAt(ctx context.Context, at image.Point) error {
	refusal := p.refusal()
	if refusal == nil {
		return nil
	}
	tree, _ := p.env.Access.Elements(ctx, p.window, true) // with no tree the refusal stands
	if slices.ContainsFunc(tree.Elements, func(e desktop.Element) bool {
		return at.In(e.Bounds) && (e.Ref == p.found.element.Ref || e.InMenu || e.Role == "list item")
	}) {
		return nil
	}
	return refusal
}

// Commit has press send a key that commits a field, with the checks that the key would have had in one text with the last typed line.
func Commit(ctx context.Context, env *tools.Env, press func() error) (notes string, err error) {
	p := resume(ctx, env)
	err = p.refusal()
	if err == nil {
		err = press()
	}
	if err != nil || p == nil || !p.mayChangeAtCommit() {
		return "", err
	}
	err = env.Seat.AwaitHandled(ctx)
	if err == nil {
		err = p.Committed(ctx)
	}
	return p.Notes(), err
}
