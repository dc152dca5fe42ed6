package intake

import (
	"encoding/binary"
	"slices"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// acknowledgeWithin is how soon after it has received data a client acknowledges it, in TLS or HTTP/2. No answer to that will come.
const acknowledgeWithin = 50 * time.Millisecond

// tcpSocket is what the kernel tells any user of a TCP socket.
type tcpSocket struct {
	inode     uint32
	localPort uint16
	info      unix.TCPInfo
}

func (*activity) Requests(apps []int, span time.Duration) (requests []Connection) {
	apps = slices.DeleteFunc(slices.Clone(apps), drivesReins)
	if len(apps) == 0 {
		return nil
	}
	sockets, listening := slices.Concat(listTCP(unix.AF_INET), listTCP(unix.AF_INET6)), map[uint16]bool{}
	for _, socket := range sockets {
		if socket.info.State == unix.BPF_TCP_LISTEN {
			listening[socket.localPort] = true
		}
	}
	// What a server sends is an answer, and not a request.
	sockets = slices.DeleteFunc(sockets, func(socket tcpSocket) bool { return listening[socket.localPort] || !socket.awaitsAnswer(span) })
	if len(sockets) == 0 {
		return nil
	}
	var owned Sockets
	for _, app := range apps {
		helpers, _ := familyOf(app)
		for _, pid := range helpers {
			owned = append(owned, socketsOf(pid)...)
		}
	}
	for _, socket := range sockets {
		if slices.Contains(owned, socket.inode) {
			requests = append(requests, Connection(socket.inode))
		}
	}
	return requests
}

// awaitsAnswer reports whether the socket has sent a request within the last span, and received nothing since.
func (s tcpSocket) awaitsAnswer(span time.Duration) bool {
	const clockTick = 10 * time.Millisecond
	sinceSent := time.Duration(s.info.Last_data_sent) * time.Millisecond
	sinceReceived := time.Duration(s.info.Last_data_recv) * time.Millisecond
	if s.info.State != unix.BPF_TCP_ESTABLISHED || s.info.Data_segs_out == 0 || sinceSent > span+clockTick {
		return false
	}
	return s.info.Data_segs_in == 0 || sinceReceived-sinceSent > acknowledgeWithin
}

// listTCP returns the sockets that are connected or listening. It is empty if the kernel does not tell.
func listTCP(family uint32) (sockets []tcpSocket) {
	const (
		requestSize = 72
		withInfo    = 1 << (infoAttribute - 1)
		states      = 1<<unix.BPF_TCP_ESTABLISHED | 1<<unix.BPF_TCP_LISTEN
	)
	for kernel := range askKernel(unix.NLM_F_DUMP, requestSize, withInfo<<16|unix.IPPROTO_TCP<<8|family, states) {
		sockets = append(sockets, readTCP(kernel)...)
	}
	return sockets
}

func readTCP(kernel int) (sockets []tcpSocket) {
	answer := make([]byte, 32<<10)
	for {
		size, err := unix.Read(kernel, answer)
		if err != nil {
			return sockets
		}
		messages, _ := syscall.ParseNetlinkMessage(answer[:size]) // the kernel's are well-formed
		for _, message := range messages {
			if message.Header.Type != unix.SOCK_DIAG_BY_FAMILY {
				return sockets // the end of the list, or an error
			}
			sockets = append(sockets, parseTCP(message.Data))
		}
	}
}

// infoAttribute is INET_DIAG_INFO.
const infoAttribute = 2

// parseTCP reads a struct inet_diag_msg and its attributes.
func parseTCP(message []byte) tcpSocket {
	const portAt, inodeAt, headSize = 4, 68, 72
	socket := tcpSocket{localPort: binary.BigEndian.Uint16(message[portAt:]), inode: native.Uint32(message[inodeAt:])}
	for kind, value := range attributes(message[headSize:]) {
		if kind == infoAttribute {
			// The struct is the kernel's, with its padding. An older kernel's is shorter.
			copy((*[unix.SizeofTCPInfo]byte)(unsafe.Pointer(&socket.info))[:], value)
		}
	}
	return socket
}
