package desktop

// InputMethodFinder is a desktop whose applications may pass their keys through another program.
type InputMethodFinder interface {
	// InputMethod returns that program's process, or 0 if there is none.
	InputMethod() int
	// Server returns the process of the display's server, through which the two talk, or 0 if that is not known.
	Server() int
}
