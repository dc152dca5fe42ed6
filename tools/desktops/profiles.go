package desktops

// ClaimProfile keeps private desktops from a kept profile until release is called. It reports whether none has it now.
func (p *Pool) ClaimProfile(name string) (release func(), free bool) {
	ticket := p.private.Join("profile " + name)
	if ticket.Holds() {
		return ticket.Leave, true
	}
	// It may only be waiting for room.
	_, claim := ticket.Blockers()
	return ticket.Leave, claim == ""
}
