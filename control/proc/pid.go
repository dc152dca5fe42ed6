package proc

// PID is the id of the program's process or, in a tree, of its root.
func (p *Process) PID() int { return p.cmd.Process.Pid }
