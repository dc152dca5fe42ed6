// Package userpath reads paths as people and models write them. It imports
// nothing of reins, so every part may use it.
package userpath

import (
	"cmp"
	"os"
	"path/filepath"
)

// maxLinks ends the following of links that lead in a circle.
const maxLinks = 40

// Expand puts the home folder in the place of a leading ~, as a shell does.
func Expand(path string) string {
	home, err := os.UserHomeDir()
	if err != nil || path != "~" && !startsAtHome(path) {
		return path
	}
	return home + path[1:]
}

// ExpandArgs expands those of a program's arguments that begin with ~/. A bare
// ~ stays, as it need not be a path.
func ExpandArgs(args []string) []string {
	expanded := make([]string, len(args))
	for i, arg := range args {
		expanded[i] = arg
		if startsAtHome(arg) {
			expanded[i] = Expand(arg)
		}
	}
	return expanded
}

func startsAtHome(path string) bool {
	return len(path) > 1 && path[0] == '~' && os.IsPathSeparator(path[1])
}

// Real makes a path full, from dir or else from the home folder, and follows
// its links, also one whose target does not exist yet.
func Real(dir, path string) string {
	path = Expand(path)
	if !filepath.IsAbs(path) {
		home, _ := os.UserHomeDir() // without one, the root serves
		path = filepath.Join(cmp.Or(dir, home, "/"), path)
	}
	path = filepath.Clean(path)
	missing := ""
	for links := 0; ; {
		resolved, err := filepath.EvalSymlinks(path)
		if err == nil {
			return filepath.Join(resolved, missing)
		}
		parent := filepath.Dir(path)
		if parent == path {
			return filepath.Join(path, missing)
		}
		if target, isLink := linkTarget(path); isLink && links < maxLinks {
			path = target
			links++
		} else {
			path, missing = parent, filepath.Join(filepath.Base(path), missing)
		}
	}
}

func linkTarget(path string) (target string, isLink bool) {
	target, err := os.Readlink(path)
	if err != nil || filepath.IsAbs(target) {
		return filepath.Clean(target), err == nil
	}
	folder, err := filepath.EvalSymlinks(filepath.Dir(path))
	return filepath.Join(folder, target), err == nil
}

// Within reports whether a clean, full path is folder itself or lies below it.
func Within(path, folder string) bool {
	below, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(below)
}
