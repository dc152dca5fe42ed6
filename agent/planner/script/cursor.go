package script

import (
	"fmt"
	"maps"

	"reins/store"
	"reins/store/redact"
	"reins/tools"
)

// Start is the cursor of a script that has not begun.
func Start(values Values) store.Cursor {
	return store.Cursor{Row: min(1, len(values.Rows)), Step: 1}
}

// moved returns the cursor at another position of its row, or at the next row if that lies past the last step.
func (p program) moved(at store.Cursor, position int) store.Cursor {
	if at.Row > 0 && position > len(p) {
		return p.entered(SkipRow(at))
	}
	return p.entered(store.Cursor{Row: at.Row, Step: position, Tried: at.Row > 0, HalfDone: at.HalfDone, Window: at.Window, Kept: at.Kept, Rounds: at.Rounds})
}

// entered moves a cursor into each repeat that begins with a round, and not with its question.
func (p program) entered(at store.Cursor) store.Cursor {
	for at.Step <= len(p) && p.at(at.Step).runsFirst && at.Rounds[at.Step] == 0 {
		at.Rounds = with(at.Rounds, at.Step, 1)
		at.Step++
	}
	return at
}

// with and without copy the map, as cursors that have been handed out share it.
func with[K comparable, V any](values map[K]V, key K, value V) map[K]V {
	changed := map[K]V{}
	maps.Copy(changed, values)
	changed[key] = value
	return changed
}

func without[K comparable, V any](values map[K]V, key K) map[K]V {
	changed := maps.Clone(values)
	delete(changed, key)
	return changed
}

// SkipStep returns the cursor after its step and all inside that, in a script with no table.
// What the step would have kept is dropped, so that an earlier value does not pass for it.
func (s Script) SkipStep(at store.Cursor) store.Cursor {
	p, _ := compile(s) // it has run before
	if at.Step > len(p) {
		return at
	}
	skipped := p.at(at.Step)
	for name := range keptIn([]Step{skipped.Step}) {
		at.Kept = without(at.Kept, name)
	}
	at.Rounds = without(at.Rounds, at.Step)
	return p.moved(at, skipped.next)
}

// StepsFrom returns those that may yet be taken from a position on, nested ones too.
func (s Script) StepsFrom(position int) (steps []Step) {
	p, _ := compile(s) // it has run before
	for _, left := range p[p.earliestFrom(position)-1:] {
		steps = append(steps, left.Step)
	}
	return steps
}

// earliestFrom returns the first position that may be reached from another: a repeat leads back.
func (p program) earliestFrom(position int) int {
	if position > len(p) {
		return len(p) + 1
	}
	return p.at(position).outermost
}

// SkipRow returns the cursor at the start of the next row, with nothing kept.
func SkipRow(at store.Cursor) store.Cursor {
	return store.Cursor{Row: at.Row + 1, Step: 1, Window: at.Window}
}

// RestartRow returns the cursor at the start of its row. The person has undone what the row did, and may still skip it.
func RestartRow(at store.Cursor) store.Cursor {
	return store.Cursor{Row: at.Row, Step: 1, Tried: at.Tried, Window: at.Window}
}

// fromLog drops the kept values that the log has only with a secret masked.
func fromLog(at store.Cursor) store.Cursor {
	at.Kept = maps.Clone(at.Kept)
	maps.DeleteFunc(at.Kept, func(_, value string) bool { return redact.HasMark(value) })
	return at
}

// Cursor returns where the script stands.
func (p *Planner) Cursor() store.Cursor { return p.cursor }

// Begin notes that a step is under way, and returns the cursor to store with it.
func (p *Planner) Begin() *store.Cursor {
	p.cursor.Tried = true
	return new(p.cursor)
}

// Acting returns the cursor that is true if reins is killed while a step changes something.
func (p *Planner) Acting(hasParts bool) *store.Cursor {
	cursor := p.cursor
	cursor.HalfDone, cursor.SentUnknown = cursor.Row > 0, hasParts
	return &cursor
}

// Accept takes in the result of one of the script's steps, and fails if the step has not done its work.
func (p *Planner) Accept(step store.Step, result tools.Result) error {
	this := p.program.at(p.cursor.Step)
	switch {
	case p.takeover != nil:
		return p.takeover.accept(result.Text)
	case this.Tool == If:
		p.holds = saysYes(result)
	case this.Tool == Repeat:
		p.holds = saysYes(result)
		if !p.holds && p.cursor.Rounds[this.Position] >= this.max {
			p.cursor.Rounds = without(p.cursor.Rounds, this.Position) // a retry gets all its rounds again
			return fmt.Errorf("its steps have run %s, which is its max, and its condition still does not hold", times(this.max))
		}
	case this.Tool == Output && p.sink != nil:
		return p.sink.Add(CellsOf(step.Args)) // as the log has them, with no secret
	case this.As == "":
	case result.Value == nil:
		return fmt.Errorf("it gave no text to keep as %s", this.As)
	case result.Value.Flaw != "":
		return fmt.Errorf("its value is not kept as %s, as it is not whole: %s", this.As, result.Value.Flaw)
	default:
		p.cursor.Kept = with(p.cursor.Kept, this.As, result.Value.Text)
	}
	return nil
}

// IsLast reports whether the step under way, which has this result, ends the script or its row.
func (p *Planner) IsLast(result tools.Result) bool {
	var next store.Cursor
	if p.takeover != nil {
		next = p.program.moved(p.cursor, p.takeover.next)
	} else {
		next = p.program.after(p.cursor, result.Value != nil && saysYes(result))
	}
	return next.Row != p.cursor.Row || next.Step > len(p.program)
}

// Finish takes in how a step went, be it the script's own or one of a model that works for it,
// and the window that the script is now in. It returns the cursor to store with the step.
func (p *Planner) Finish(step store.Step, window *store.Window) *store.Cursor {
	p.cursor.Window = window
	if step.Effect {
		p.cursor.HalfDone = p.cursor.Row > 0
		if p.takeover != nil {
			p.takeover.acted = true
		}
	}
	switch {
	case step.Position == 0:
	case step.Status != store.StepOK:
		p.cursor.Sent = max(p.cursor.Sent, step.Sent)
	case p.takeover != nil:
		p.takeover, p.cursor = nil, p.program.moved(p.cursor, p.takeover.next)
	default:
		p.cursor = p.program.after(p.cursor, p.holds)
	}
	return new(p.cursor)
}

// after returns the cursor once its step is done. holds is the answer, if the step is an if or a repeat.
func (p program) after(at store.Cursor, holds bool) store.Cursor {
	this := p.at(at.Step)
	switch {
	case this.Tool != If && this.Tool != Repeat:
		return p.moved(at, this.next)
	case holds:
		at.Rounds = without(at.Rounds, at.Step)
		return p.moved(at, this.yes)
	case this.Tool == Repeat:
		at.Rounds = with(at.Rounds, at.Step, at.Rounds[at.Step]+1)
	}
	return p.moved(at, this.no)
}
