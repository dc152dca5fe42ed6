package sandbox

import (
	"io/fs"
	"strings"
)

// maxVisited bounds the look for strays, which comes before a run's ending.
const maxVisited = 1000

// Strays returns the files that programs have saved in the empty home, where they end with the sandbox. Hidden ones are only settings.
func (s *Sandbox) Strays() (paths []string) {
	home := s.layout.holder(s.home)
	if home.Kind != scratch || home.Path != s.home {
		return nil
	}
	visited := 0
	// What cannot be read is passed over. Only the home itself can come without an entry.
	_ = fs.WalkDir(s.root.FS(), fromRoot(s.home), func(name string, entry fs.DirEntry, _ error) error {
		path := "/" + name
		visited++
		switch {
		case visited > maxVisited:
			return fs.SkipAll
		case path == s.home:
		case strings.HasPrefix(entry.Name(), ".") || s.layout.holder(path).Path != s.home:
			if entry.IsDir() {
				return fs.SkipDir
			}
		case entry.Type().IsRegular():
			paths = append(paths, path)
		}
		return nil
	})
	return paths
}
