//go:build !linux

package changes

import (
	"errors"
	"io/fs"
	"os"
	"time"
)

// Only Linux has drafts. Elsewhere the store undoes what file tools wrote, which needs none of these.

const neverWait = 0

func inodeOf(fs.FileInfo) inode                         { return inode{} }
func deviceOf(*os.Root) uint64                          { return 0 }
func isOpaque(*os.Root, string) bool                    { return false }
func clearOpaque(*os.Root, string) error                { return errors.ErrUnsupported }
func wasCopiedUp(*os.Root, string) bool                 { return false }
func makeWhiteout(*os.Root, string) error               { return errors.ErrUnsupported }
func hardLink(*os.Root, string, *os.Root, string) error { return errors.ErrUnsupported }
func exchange(*os.Root, string, string) error           { return errors.ErrUnsupported }
func syncFolder(*os.Root, string) error                 { return nil }
func copyAttributes(_, _ *os.File)                      {}
func markTime() int64                                   { return time.Now().UnixNano() }
func reserve(string, int64)                             {}
func freeSpace(string) int64                            { return 0 }
