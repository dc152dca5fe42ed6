package api

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"reins/control/userpath"
	"reins/ui/wire"
)

const maxSuggestions = 50

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir() && filepath.IsAbs(path)
}

// suggestFolders completes a path as it is typed, since a browser's own chooser tells a page no path.
func suggestFolders(w http.ResponseWriter, r *http.Request) error {
	typed := r.URL.Query().Get("path")
	found := wire.Folders{Exists: isFolder(userpath.Expand(typed)), Suggestions: []string{}}
	parent, start := filepath.Split(typed)
	if parent == "" {
		parent, start = "~"+string(filepath.Separator), strings.TrimPrefix(start, "~")
	}
	dir := userpath.Expand(parent)
	entries, _ := os.ReadDir(dir) // a path that is half typed has nothing to suggest
	for _, entry := range entries {
		name := entry.Name()
		wanted := strings.HasPrefix(strings.ToLower(name), strings.ToLower(start)) && (start != "" || !strings.HasPrefix(name, "."))
		if wanted && len(found.Suggestions) < maxSuggestions && isFolder(filepath.Join(dir, name)) {
			found.Suggestions = append(found.Suggestions, parent+name)
		}
	}
	return reply(w, http.StatusOK, found)
}
