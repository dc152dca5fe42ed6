package changes

import (
	"path/filepath"
	"sync"
)

// witness notes, while a sandbox runs, which of the task's files stand in for real ones. If the person then deletes
// the real one, nothing on the disk tells it from a file that the task has added.
type witness struct {
	mu sync.Mutex
	// wasReal says for each path whether there was a real file when the task's was first seen.
	wasReal map[string]bool
}

func (w *witness) see(layer Layer, files []string) {
	folder, err := openFolder(layer.Folder)
	if err != nil {
		return
	}
	defer folder.Close()
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.wasReal == nil {
		w.wasReal = map[string]bool{}
	}
	for _, path := range files {
		full := filepath.Join(layer.Folder, path)
		if _, seen := w.wasReal[full]; !seen {
			_, err := folder.Lstat(path)
			w.wasReal[full] = err == nil
		}
	}
}

// sawReal is false for a nil witness, as after a restart.
func (w *witness) sawReal(path string) bool {
	if w == nil {
		return false
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.wasReal[path]
}
