package textfile

import (
	"io/fs"
	"syscall"
	"time"
)

// lastChange also counts a move, and a copy that keeps the original's date.
func lastChange(info fs.FileInfo) time.Time {
	return time.Unix(info.Sys().(*syscall.Stat_t).Ctim.Unix())
}
