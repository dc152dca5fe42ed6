//go:build !linux

package textfile

import (
	"io/fs"
	"time"
)

func lastChange(info fs.FileInfo) time.Time { return info.ModTime() }
