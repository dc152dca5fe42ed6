package proc

import "os"

const (
	// rootArg makes this program a tree's root.
	rootArg = "tree-root"
	// notStarted is a root's exit code for a program that it could not run.
	notStarted = 127
)

// Executable returns a path that runs this same program: its file if that is
// still there, and its image in memory if an upgrade has removed the file.
func Executable() string {
	path, err := os.Executable()
	if err == nil {
		_, err = os.Stat(path)
	}
	if err != nil {
		return "/proc/self/exe"
	}
	return path
}

// init does not return in a process that was started as a tree's root. Each command starts one,
// which would spend half its time initialising packages that it never uses if it began in main.
func init() {
	if len(os.Args) >= 3 && os.Args[1] == rootArg {
		beRoot()
	}
}
