package changes

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"
)

// maxDiffBytes is the longest file of which there is a diff.
const maxDiffBytes = 1 << 20

// Diff sets the task's version of a file against the real one. It looks at no other change.
func (s *Store) Diff(id, path string) (diff Diff, err error) {
	err = s.with(id, func(t *task) error {
		state, err := t.sharedState()
		if err != nil {
			return err
		}
		for _, layer := range t.layers(state) {
			below, err := filepath.Rel(layer.Folder, path)
			if err != nil || !filepath.IsLocal(below) {
				continue
			}
			c := &comparison{Layer: layer, options: &s.options, state: state, only: below}
			defer c.close()
			if err := c.run(); err != nil {
				return err
			}
			for _, i := range c.items {
				if i.path == below && i.differs {
					diff = i.diff()
					return nil
				}
			}
		}
		return fmt.Errorf("%w at %s", ErrNoChange, path)
	})
	return diff, err
}

func (i *item) diff() Diff {
	diff := Diff{Path: i.fullPath()}
	before, oldProblem := readText(i.layer.real, i.path, i.real)
	after, newProblem := readText(i.layer.upper, i.path, i.draft)
	diff.Omitted = cmp.Or(oldProblem, newProblem)
	switch {
	case diff.Omitted != "":
	case !i.real.isFile() && !i.draft.isFile():
		diff.Omitted = "it is not a file"
	case before == after:
		diff.Omitted = "no text has changed"
	default:
		// The labels name no path, as a line break in one would pass for a line of the diff.
		diff.Text = udiff.Unified("before", "after", before, after)
	}
	return diff
}

// readText returns a file's text, or else why it has none. All that is not a file counts as empty.
func readText(root *os.Root, path string, file entry) (text, problem string) {
	if !file.isFile() {
		return "", ""
	}
	data, err := readFile(root, path, maxDiffBytes)
	switch {
	case err != nil:
		return "", "it cannot be read: " + cause(err)
	case bytes.IndexByte(data, 0) >= 0:
		return "", "it is not text"
	case len(data) > maxDiffBytes:
		return "", fmt.Sprintf("it is larger than %d MiB", maxDiffBytes>>20)
	case !utf8.Valid(data):
		return "", "it is not UTF-8 text"
	}
	return string(data), ""
}
