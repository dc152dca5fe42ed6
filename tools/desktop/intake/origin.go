package intake

// Terminal is a pseudo-terminal at one moment.
type Terminal struct {
	Device string
	Echo   Echo
}

// Echo is what a terminal does with the keys that it gets.
type Echo int

const (
	// EchoUnknown leaves it to a program, such as ssh or an editor.
	EchoUnknown Echo = iota
	// EchoShown shows them.
	EchoShown
	// EchoHidden reads a line without showing it, as for a password.
	EchoHidden
)

// Origin is how a process came to run.
type Origin struct {
	// Command and Dir would start it again.
	Command []string
	Dir     string
	// Ancestors are the processes above it, the parent first.
	Ancestors []int
	// Orphan says that whatever started it has ended, so that its ancestors tell nothing.
	Orphan bool
}

// Uptime is a moment on the clock by which the kernel dates processes.
type Uptime int
