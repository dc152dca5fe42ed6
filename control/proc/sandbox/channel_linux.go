package sandbox

import (
	"encoding/gob"
	"errors"
	"io"
	"net"
	"os"

	"golang.org/x/sys/unix"
)

// The daemon opens a channel for each request, by sending init one end of it along with the
// request's descriptors. Init answers with descriptors of its own, and then with a reply.

// operation is what init is asked to do.
type operation int

const (
	opStart operation = iota
	opLookPath
	opReal
	opDial
	opListen
	opFindProcess
	opDiagnose
)

type request struct {
	Op operation
	// Name is a path or an address, and Dir where a relative path starts.
	Name, Dir string
	Network   string
	Args, Env []string
	PID       int
}

type reply struct {
	Path string
	// Code is an exit code. It comes in a second reply to opStart.
	Code    int
	Failure string
}

const (
	// maxDescriptors is the most that one message carries.
	maxDescriptors = 16
	// maxReplies bounds what the daemon reads from a channel, as it does not trust what runs in a sandbox.
	maxReplies = 1 << 20
)

// channel is a Unix socket that carries descriptors and values.
type channel struct {
	*net.UnixConn
	encoder *gob.Encoder
	decoder *gob.Decoder
}

// openChannel closes the file, of which it keeps a copy. It reads no more than limit bytes of values.
func openChannel(file *os.File, limit int64) (*channel, error) {
	defer file.Close()
	conn, err := net.FileConn(file)
	if err != nil {
		return nil, err
	}
	return &channel{UnixConn: conn.(*net.UnixConn), encoder: gob.NewEncoder(conn), decoder: gob.NewDecoder(io.LimitReader(conn, limit))}, nil
}

// newChannel returns the daemon's end, and the file for the other side. The caller must close both.
func newChannel() (*channel, *os.File, error) {
	fds, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, nil, os.NewSyscallError("socketpair", err)
	}
	theirs := os.NewFile(uintptr(fds[1]), "channel")
	ours, err := openChannel(os.NewFile(uintptr(fds[0]), "channel"), maxReplies)
	if err != nil {
		return nil, nil, errors.Join(err, theirs.Close())
	}
	return ours, theirs, nil
}

// sendFiles sends one byte, with copies of the files.
func (c *channel) sendFiles(files ...*os.File) error {
	var rights []byte
	if len(files) > 0 {
		fds := make([]int, len(files))
		for i, file := range files {
			fds[i] = int(file.Fd())
		}
		rights = unix.UnixRights(fds...)
	}
	_, _, err := c.WriteMsgUnix([]byte{0}, rights, nil)
	return err
}

// receiveFiles reads what one sendFiles has sent. It must come before any value is read, as values are read ahead.
func (c *channel) receiveFiles() (files []*os.File, err error) {
	rights := make([]byte, unix.CmsgSpace(4*maxDescriptors))
	_, size, _, _, err := c.ReadMsgUnix(make([]byte, 1), rights)
	if err != nil {
		return nil, err
	}
	messages, err := unix.ParseSocketControlMessage(rights[:size])
	for _, message := range messages {
		fds, _ := unix.ParseUnixRights(&message) // another kind of message has none
		for _, fd := range fds {
			files = append(files, os.NewFile(uintptr(fd), "received"))
		}
	}
	return files, err
}

func closeAll(files []*os.File) {
	for _, file := range files {
		_ = file.Close() // nothing was written through these copies
	}
}
