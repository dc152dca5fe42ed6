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

// selection is what a keep is to apply.
type selection struct {
	// items has all that differ, each folder before its content.
	items []*item
	// needs has, for each item, those that it cannot be kept without.
	needs map[*item][]*item
	// named has the paths that the person gave, asked the items at and below them, and chosen also all that those need.
	named         map[string]bool
	asked, chosen map[*item]bool
}

func (all comparisons) selectAll() selection {
	s := selection{items: all.differing(), asked: map[*item]bool{}}
	for _, i := range s.items {
		s.asked[i] = true
	}
	s.needs, s.chosen = needsOf(s.items), s.asked
	return s
}

// choose selects the items at and below the paths, or all if there are none.
func (all comparisons) choose(paths []string) (s selection, err error) {
	s = all.selectAll()
	if len(paths) == 0 {
		return s, nil
	}
	if s.named, err = findAmong(s.items, paths); err != nil {
		return s, err
	}
	s.asked, s.chosen = map[*item]bool{}, map[*item]bool{}
	var queue []*item
	for _, i := range s.items {
		for path := range upFrom(asInJSON(i.fullPath())) {
			s.asked[i] = s.asked[i] || s.named[path]
		}
		if s.asked[i] {
			queue = append(queue, i)
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		if i := queue[0]; !s.chosen[i] {
			s.chosen[i] = true
			queue = append(queue, s.needs[i]...)
		}
	}
	return s, nil
}

// needsOf ties together the two ends of a move, a path and the new folder that it lies in,
// and a file and the content of the folder whose place it takes.
func needsOf(items []*item) map[*item][]*item {
	needs := map[*item][]*item{}
	newFolders, replacers := map[string]*item{}, map[string]*item{}
	for _, i := range items {
		path, dir := i.fullPath(), filepath.Dir(i.fullPath())
		if i.movedTo != nil {
			needs[i] = append(needs[i], i.movedTo)
		}
		// A copy that was made before an edit can be kept without the edit.
		if source := i.movedFrom; source != nil && (!source.draft.isFile() || source.movedFrom != nil) {
			needs[i] = append(needs[i], source)
		}
		if folder := newFolders[dir]; folder != nil && i.draft.Exists {
			needs[i] = append(needs[i], folder)
		}
		switch replacer := replacers[dir]; {
		case replacer != nil:
			needs[replacer], replacers[path] = append(needs[replacer], i), replacer
		case i.draft.isDir() && !i.real.isDir():
			newFolders[path] = i
		case i.real.isDir() && i.draft.Exists && !i.draft.isDir():
			replacers[path] = i
		}
	}
	return needs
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
