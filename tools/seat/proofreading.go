package seat

import "context"

// Proofreader checks typed text line by line, where a line ends at each Enter or Tab. The window has handled all earlier keys at each call.
type Proofreader interface {
	// Begin comes before a line's first key. If it returns false, the proofreader is not called again.
	Begin(ctx context.Context) bool
	// Check comes after a line's last key, and its error ends the typing. commits says that an Enter or a Tab is next.
	Check(ctx context.Context, line string, commits bool) error
}

// Scripted reports whether the next action follows with nobody having read this one's result.
func (s *Session) Scripted() bool { return s.currentConstraints().Scripted }

// proofreading calls a Proofreader as one text is typed.
type proofreading struct {
	reader Proofreader // nil if there is none, or no more
	// inLine says that a line has begun, at lineStart in the text.
	inLine    bool
	lineStart int
}

// before must come ahead of each character, and may be repeated after an interruption.
func (p *proofreading) before(keys *keyboard, text []rune, at int) error {
	endsLine := text[at] == '\n' || text[at] == '\t'
	if p.reader == nil || endsLine != p.inLine {
		return nil
	}
	if at > 0 {
		if err := keys.pacer.catchUp(0); err != nil {
			return err
		}
	}
	if endsLine {
		err := p.reader.Check(keys.pass, string(text[p.lineStart:at]), true)
		p.inLine = err != nil
		return err
	}
	goesOn := p.reader.Begin(keys.pass)
	if err := context.Cause(keys.pass); err != nil {
		return err
	}
	if !goesOn {
		p.reader = nil
	}
	p.inLine, p.lineStart = goesOn, at
	return nil
}

// finish checks the last line, if no Enter or Tab has ended it.
func (p *proofreading) finish(ctx context.Context, text []rune) error {
	if !p.inLine {
		return nil
	}
	return p.reader.Check(ctx, string(text[p.lineStart:]), false)
}
