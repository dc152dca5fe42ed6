package changes

import (
	"fmt"
	"iter"
	"path/filepath"
	"slices"

	"reins/control/userpath"
)

// Spellings returns the ways in which changes may list a full path, the likeliest first: as it stands, as the task may
// have put a folder in a link's place; with the links above it followed; and with one at its end followed too.
func Spellings(path string) []string {
	return []string{path, filepath.Join(userpath.Real("", filepath.Dir(path)), filepath.Base(path)), userpath.Real("", path)}
}

// choose returns the items that the paths name, with the other half of each rename and the new folders that they need.
func (all comparisons) choose(changes []listed, paths []string) (map[*item]bool, error) {
	differing := all.differing()
	named, err := findAmong(differing, paths)
	if err != nil {
		return nil, err
	}
	chosen := map[*item]bool{}
	for _, i := range differing {
		chosen[i] = len(paths) == 0
		for path := range upFrom(asInJSON(i.fullPath())) {
			chosen[i] = chosen[i] || named[path]
		}
	}
	for _, change := range changes {
		if change.Kind == Renamed && (chosen[change.items[0]] || chosen[change.items[1]]) {
			chosen[change.items[0]], chosen[change.items[1]] = true, true
		}
	}
	needed := map[string]bool{}
	for _, i := range slices.Backward(differing) {
		if needed[i.fullPath()] && !i.real.isDir() {
			chosen[i] = true
		}
		if chosen[i] && i.draft.Exists {
			needed[filepath.Dir(i.fullPath())] = true
		}
	}
	return chosen, nil
}

func (all comparisons) differing() (items []*item) {
	for _, c := range all {
		for _, i := range c.items {
			if i.differs {
				items = append(items, i)
			}
		}
	}
	return items
}

// findAmong returns the paths as the items spell them.
func findAmong(items []*item, paths []string) (map[string]bool, error) {
	known, named := map[string]bool{}, map[string]bool{}
	for _, i := range items {
		for path := range upFrom(asInJSON(i.fullPath())) {
			known[path] = true
		}
	}
	for _, path := range paths {
		clean := filepath.Clean(userpath.Expand(path))
		if !filepath.IsAbs(clean) {
			return nil, fmt.Errorf("%w at %q, which is not a full path", ErrNoChange, path)
		}
		spellings := Spellings(clean)
		at := slices.IndexFunc(spellings, func(spelling string) bool { return known[asInJSON(spelling)] })
		if at < 0 {
			return nil, fmt.Errorf("%w at %s", ErrNoChange, path)
		}
		named[asInJSON(spellings[at])] = true
	}
	return named, nil
}

// asInJSON puts replacement characters in a name that is not UTF-8, which is how a client has seen it.
func asInJSON(path string) string { return string([]rune(path)) }

// upFrom yields a path and each folder above it.
func upFrom(path string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for at := path; yield(at) && at != filepath.Dir(at); {
			at = filepath.Dir(at)
		}
	}
}
