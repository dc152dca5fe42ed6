package sandbox

import (
	"os"
	"path/filepath"
	"syscall"
)

// maxSampled bounds the look for foreign files, so that a large folder costs no more than a small one.
const maxSampled = 200

// FindForeign returns a path at or below folder that has another owner or group than the user's own, or "". An ordinary
// user can map no other into a namespace, and the kernel copies no such file up. It looks only at the topmost entries.
func FindForeign(folder string) string {
	paths := []string{folder}
	for i := 0; i < len(paths); i++ {
		info, err := os.Lstat(paths[i])
		if err != nil {
			continue
		}
		// The folder itself is never copied.
		if owner := info.Sys().(*syscall.Stat_t); i > 0 && (int(owner.Uid) != os.Geteuid() || int(owner.Gid) != os.Getegid()) {
			return paths[i]
		}
		if room := maxSampled - len(paths); info.IsDir() && room > 0 {
			paths = append(paths, firstEntries(paths[i], room)...)
		}
	}
	return ""
}

func firstEntries(folder string, count int) (paths []string) {
	opened, err := os.Open(folder)
	if err != nil {
		return nil
	}
	defer opened.Close()
	names, _ := opened.Readdirnames(count) // an empty folder gives an error too
	for _, name := range names {
		paths = append(paths, filepath.Join(folder, name))
	}
	return paths
}
