//go:build unix

package apps

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// bundleDepth reaches an application in a vendor's folder, or in Utilities.
const bundleDepth = 3

// kindsByBundle is for macOS's own applications, as a bundle does not say what it is.
var kindsByBundle = map[string][]string{"Finder.app": {fileManager}, "TextEdit.app": {textEditor}, "Safari.app": {webBrowser}, "Terminal.app": {terminal}}

// bundlesIn lists macOS's applications at or below some paths. Of two with one name, the first counts.
func bundlesIn(paths ...string) (all []App) {
	var visit func(path string, depth int)
	visit = func(path string, depth int) {
		id := filepath.Base(path)
		name, isBundle := strings.CutSuffix(id, ".app")
		entries, err := os.ReadDir(path)
		switch {
		case err != nil || strings.HasPrefix(id, ".") || slices.ContainsFunc(all, func(app App) bool { return app.ID == id }):
		case isBundle:
			all = append(all, App{ID: id, Name: name, names: []string{name}, kinds: kindsByBundle[id], Command: bundle(path).command})
		case depth < bundleDepth:
			for _, entry := range entries {
				visit(filepath.Join(path, entry.Name()), depth+1)
			}
		}
	}
	for _, path := range paths {
		visit(path, 0)
	}
	return all
}

// bundle is the path of an application's folder.
type bundle string

// command has Launch Services start it, so that it gets its own permissions and not those of reins.
func (b bundle) command(args []string) ([]string, error) {
	if slices.ContainsFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "-") }) {
		// Without -n, a copy that is already running would come forward and never see them.
		return append([]string{"/usr/bin/open", "-n", "-a", string(b), "--args"}, args...), nil
	}
	return append([]string{"/usr/bin/open", "-a", string(b)}, args...), nil
}
