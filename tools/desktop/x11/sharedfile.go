//go:build linux

package x11

import (
	"errors"
	"net"
	"os"
	"sync/atomic"

	"github.com/jezek/xgb/shm"
	"golang.org/x/sys/unix"
)

// shmAttachFD is the request that MIT-SHM 1.2 added, and that xgb lacks.
const shmAttachFD = 6

// fileSender is a socket that can send a descriptor. The server keeps one until a request takes it, so it may come early.
type fileSender struct {
	net.Conn
	// next goes out with the next write.
	next atomic.Pointer[os.File]
}

func (s *fileSender) Write(data []byte) (int, error) {
	file := s.next.Swap(nil)
	socket, isUnix := s.Conn.(*net.UnixConn)
	if file == nil || !isUnix {
		return s.Conn.Write(data)
	}
	sent, _, err := socket.WriteMsgUnix(data[:1], unix.UnixRights(int(file.Fd())), nil)
	if err != nil {
		return sent, err
	}
	rest, err := socket.Write(data[sent:])
	return sent + rest, err
}

// shareFile shares memory with a server in a sandbox, which sees no System V segment of ours.
func (c *capture) shareFile(conn *Conn, size int) error {
	fd, err := unix.MemfdCreate("screen", unix.MFD_CLOEXEC|unix.MFD_ALLOW_SEALING)
	if err != nil {
		return err
	}
	file := os.NewFile(uintptr(fd), "screen")
	defer file.Close()
	err = file.Truncate(int64(size))
	// If the server could shrink the file, reading it would end the daemon.
	_, sealErr := unix.FcntlInt(file.Fd(), unix.F_ADD_SEALS, unix.F_SEAL_SHRINK|unix.F_SEAL_SEAL)
	if err := errors.Join(err, sealErr); err != nil {
		return err
	}
	memory, err := unix.Mmap(fd, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	if err != nil {
		return err
	}
	c.memory, c.release = memory, unix.Munmap
	c.segment, err = shm.NewSegId(conn.Conn)
	if err != nil {
		return err
	}
	conn.sender.next.Store(file)
	_, err = conn.Request("MIT-SHM", shmAttachFD, append(le.AppendUint32(nil, uint32(c.segment)), 0, 0, 0, 0), false)
	return err
}
