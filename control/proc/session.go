package proc

// Session identifies a shell together with all that it starts: subshells,
// pipelines, scripts and wrappers such as xargs. On Unix it is the process
// session, and on Windows the console. The zero value is no session.
type Session struct {
	// Leader is the process ID of the session's first process.
	Leader int `json:"leader"`
	// Started tells the leader from a later process with the same ID. It is zero if the leader has ended.
	Started int64 `json:"started"`
}

// Is reports whether s, which was seen just now, is the session that was seen earlier.
// A session can outlive its leader, as with a loop under nohup.
func (s Session) Is(earlier Session) bool {
	return s.Leader == earlier.Leader && (s.Started == earlier.Started || s.Started == 0)
}

// LeaderAlive reports whether the session's first process is still there.
func (s Session) LeaderAlive() bool { return s.Started != 0 && startTime(s.Leader) == s.Started }

// OwnSession returns the session that started this process. A process that
// leads its own, as a service or a program under setsid does, has none.
func OwnSession() Session {
	leader := sessionLeader()
	if leader == 0 {
		return Session{}
	}
	return Session{Leader: leader, Started: startTime(leader)}
}
