package script

import (
	"reins/store"
)

// Start is the cursor of a script that has not begun.
func Start(values Values) store.Cursor {
	return store.Cursor{Row: min(1, len(values.Rows)), Step: 1}
}

// after returns the cursor once its step is done, in a script of that many steps.
func after(at store.Cursor, steps int) store.Cursor {
	if at.Row > 0 && at.Step >= steps {
		return SkipRow(at)
	}
	return store.Cursor{Row: at.Row, Step: at.Step + 1, Tried: at.Row > 0, HalfDone: at.HalfDone, Window: at.Window}
}

// SkipStep returns the cursor after its step, in a script with no table.
func SkipStep(at store.Cursor) store.Cursor {
	return store.Cursor{Step: at.Step + 1, Window: at.Window}
}

// SkipRow returns the cursor at the start of the next row.
func SkipRow(at store.Cursor) store.Cursor {
	return store.Cursor{Row: at.Row + 1, Step: 1, Window: at.Window}
}

// RestartRow returns the cursor at the start of its row. The person has undone what the row did, and may still skip it.
func RestartRow(at store.Cursor) store.Cursor {
	return store.Cursor{Row: at.Row, Step: 1, Tried: at.Tried, Window: at.Window}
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
		p.takeover, p.cursor.Step = nil, len(p.script.Steps)
		fallthrough
	default:
		p.cursor = after(p.cursor, len(p.script.Steps))
	}
	return new(p.cursor)
}
