package control

import "time"

const (
	// Cooldown is how long after a stop of everything any run must ask.
	Cooldown = 3 * time.Second
	// loopGap covers the moment between two requests of a program's loop.
	loopGap = 500 * time.Millisecond
)

// Shell says what the latest stop of everything means for the shell that asked for a run.
type Shell struct {
	// Held says that the run must ask, whatever it was allowed up front.
	Held bool
	// Release lets the shell's later runs go on without asking.
	Release func()
}

// cooldown is for loops that no Shell stands for, such as an API client's, or one that opens
// a new session for each round: after a stop all senders are held, but only for a while.
type cooldown struct {
	until   time.Time
	asking  map[*Run]bool // the runs that were held, and are not approved yet
	lastEnd time.Time     // of any run
}

// stoppedAll begins the cooldown if the stop ended a run, or came within gap of one's end.
func (c *cooldown) stoppedAll(stopped int, gap time.Duration) {
	if stopped > 0 || time.Since(c.lastEnd) < gap {
		c.until = time.Now().Add(Cooldown)
	}
}

func (c *cooldown) hold(run *Run) bool {
	if len(c.asking) == 0 && !time.Now().Before(c.until) {
		return false
	}
	if c.asking == nil {
		c.asking = map[*Run]bool{}
	}
	c.asking[run] = true
	return true
}

// finished begins the cooldown again after a held run that was denied or stopped.
func (c *cooldown) finished(run *Run, cause *Cause) {
	if c.asking[run] && cause != nil && cause.IsStop() {
		c.until = time.Now().Add(Cooldown)
	}
	delete(c.asking, run)
	c.lastEnd = time.Now()
}

// SetShell names the shell that asked for the run.
func (r *Run) SetShell(shell *Shell) { r.shell.Store(shell) }

// Shell returns what SetShell was given, or nil.
func (r *Run) Shell() *Shell { return r.shell.Load() }

// Hold reports whether a run that comes with permissions must ask for them, because of an earlier stop.
func (g *Registry) Hold(run *Run) bool {
	if shell := run.Shell(); shell != nil && shell.Held {
		return true
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.cooldown.hold(run)
}

// Approved notes that a person has let run go on.
func (g *Registry) Approved(run *Run) {
	if shell := run.Shell(); shell != nil {
		shell.Release()
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	delete(g.cooldown.asking, run)
}
