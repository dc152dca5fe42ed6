package seat

import "context"

// Proofreader checks typed text line by line, where a line ends at each Enter or Tab. The window has handled all earlier keys at each call.
type Proofreader interface {
	// Begin comes before a line's first key. If it returns false, the proofreader is not called again.
	Begin(ctx context.Context) bool
	// Check comes after a line's last key, and its error ends the typing. commits says that an Enter or a Tab is next.
	Check(ctx context.Context, line string, commits bool) error
	// Committed comes after that Enter or Tab, and its error ends the typing too.
	Committed(ctx context.Context) error
}

// Scripted reports whether the next action follows with nobody having read this one's result.
func (s *Session) Scripted() bool { return s.currentConstraints().Scripted }

// proofreading calls a Proofreader as one text is typed.
type proofreading struct {
	reader Proofreader // nil if there is none, or no more
	stage  lineStage
	// lineStart and lineEnd are the current line's place in the text.
	lineStart, lineEnd int
}

// lineStage is the last call that the proofreader has had for the current line.
type lineStage int

const (
	betweenLines lineStage = iota
	begun
	checked
)

func endsLine(r rune) bool { return r == '\n' || r == '\t' }

// before must come ahead of each character, and may be repeated after an interruption.
func (p *proofreading) before(keys *keyboard, text []rune, at int) error {
	atEnd := endsLine(text[at])
	committed := p.stage == checked && at > p.lineEnd
	if p.reader == nil || !committed && atEnd != (p.stage == begun) {
		return nil
	}
	if at > 0 {
		if err := keys.pacer.catchUp(0); err != nil {
			return err
		}
	}
	if committed {
		if err := p.reader.Committed(keys.pass); err != nil {
			return err
		}
		p.stage = betweenLines
	}
	switch {
	case p.stage == begun:
		if err := p.reader.Check(keys.pass, string(text[p.lineStart:at]), true); err != nil {
			return err
		}
		p.stage, p.lineEnd = checked, at
	case !atEnd:
		goesOn := p.reader.Begin(keys.pass)
		if err := context.Cause(keys.pass); err != nil {
			return err
		}
		if !goesOn {
			*p = proofreading{}
			return nil
		}
		p.stage, p.lineStart = begun, at
	}
	return nil
}

// finish makes the call that is still due once all has been typed.
func (p *proofreading) finish(ctx context.Context, text []rune) error {
	switch p.stage {
	case begun:
		return p.reader.Check(ctx, string(text[p.lineStart:]), false)
	case checked:
		return p.reader.Committed(ctx)
	default:
		return nil
	}
}
