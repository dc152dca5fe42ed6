package desktop

// InputMethodFinder is a desktop whose applications may pass their keys through another program.
type InputMethodFinder interface {
	// InputMethod returns that program's process, or 0 if there is none.
	InputMethod() int
}
