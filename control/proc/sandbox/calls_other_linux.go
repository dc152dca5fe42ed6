//go:build !amd64 && !arm64

package sandbox

// architecture is 0 where the filter of system calls has not been written.
const architecture = 0

var renameCalls map[uint32]renameForm
