package sandbox

import "golang.org/x/sys/unix"

const architecture = unix.AUDIT_ARCH_AARCH64

var renameCalls = map[uint32]renameForm{unix.SYS_RENAMEAT: withFolders, unix.SYS_RENAMEAT2: withFlags}
