package agent

// ClaimProfile keeps private desktops from a kept profile until release is called. It reports whether no task has it now.
func (r *Runner) ClaimProfile(name string) (release func(), free bool) {
	release, free = r.options.Desktops.ClaimProfile(name)
	for _, live := range r.liveRuns() {
		free = free && live.plan.Profile != name
	}
	return release, free
}
