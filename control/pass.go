package control

import "context"

// Pass is one action's permission to send input. It is a context, which ends with
// the call's context or with ErrInterrupted. From then on it sends nothing.
type Pass struct {
	context.Context
	cancel context.CancelCauseFunc
	gate   *Gate
}

// Send writes input that leaves nothing to undo, such as a motion.
func (p *Pass) Send(write func() error) error { return p.gate.exclusively(p, write) }

// Press writes input that must be undone. It first records the input in the
// ledger and tells the watchdog, so that a crash at any point can still be undone.
func (p *Pass) Press(note func(*Ledger), write func() error) error {
	return p.Send(func() error {
		note(&p.gate.ledger)
		if err := p.gate.releaser.Witness(p.gate.ledger); err != nil {
			return err
		}
		if err := context.Cause(p); err != nil {
			return err
		}
		return write()
	})
}

// Release writes input that undoes an earlier Press. The watchdog is told
// only at Commit, as a crash can lose a write that the desktop has not confirmed.
func (p *Pass) Release(note func(*Ledger), write func() error) error {
	return p.Send(func() error {
		if err := write(); err != nil {
			return err
		}
		note(&p.gate.ledger)
		return nil
	})
}

// Read shows the ledger to look, which must not keep it.
func (p *Pass) Read(look func(*Ledger)) error {
	return p.Send(func() error { look(&p.gate.ledger); return nil })
}

// Commit waits for confirm, and then brings the watchdog up to date.
func (p *Pass) Commit(confirm func() error) error {
	return p.Send(func() error {
		if err := confirm(); err != nil {
			return err
		}
		return p.gate.releaser.Witness(p.gate.ledger)
	})
}

// End gives the pass up. What it pressed and did not release stays held.
func (p *Pass) End() { p.cancel(nil) }

// Abort gives the pass up and undoes the ledger, unless a later action has
// the gate by now.
func (p *Pass) Abort() {
	p.gate.mu.Lock()
	latest := p.gate.pass == p
	p.gate.mu.Unlock()
	p.End()
	if latest {
		p.gate.Interrupt()
	}
}
