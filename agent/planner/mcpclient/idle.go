package mcpclient

// Idle reports whether no call is under way, neither in a request nor pending.
func (s *Session) Idle() bool {
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
		return s.pending == nil || s.pending.isDone()
	default:
		return false
	}
}
