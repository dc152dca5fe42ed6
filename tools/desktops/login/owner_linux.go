package login

import (
	"net"
	"os"

	"golang.org/x/sys/unix"
)

// MayBeOwn reports whether the display's server runs as this user, or as root, as it does under some display managers.
func (d Display) MayBeOwn() bool {
	conn, err := d.dial()
	if err != nil {
		return false
	}
	defer conn.Close()
	raw, err := conn.(*net.UnixConn).SyscallConn()
	if err != nil {
		return false
	}
	own := false
	err = raw.Control(func(fd uintptr) {
		peer, err := unix.GetsockoptUcred(int(fd), unix.SOL_SOCKET, unix.SO_PEERCRED)
		own = err == nil && (peer.Uid == 0 || int(peer.Uid) == os.Getuid())
	})
	return err == nil && own
}
