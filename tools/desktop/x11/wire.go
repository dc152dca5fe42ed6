//go:build linux

package x11

import (
	"bufio"
	"encoding/binary"
	"io"
	"net"
	"slices"
	"sync/atomic"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"
)

const (
	packetError   = 0
	packetReply   = 1
	packetGeneric = 35
	packetSize    = 32
	// sentByClient marks an event that came from SendEvent.
	sentByClient = 0x80
	// firstExtensionError is where errors begin that only an extension's Init teaches xgb.
	firstExtensionError = 128
)

var le = binary.LittleEndian

// wire stands between xgb and the socket. xgb sends no cookie on a connection
// that it is handed, misreads long events, and learns an extension's events by
// writing global maps with no lock. So wire adds the cookie, and shows xgb
// nothing but replies and core errors.
type wire struct {
	net.Conn
	cookie  []byte
	in      *bufio.Reader
	greeted bool // the client's first message has been written
	setUp   bool // the server's first message has been read
	packet  []byte
	unread  []byte

	// handle gets each event, in order, before any later reply is read. It must
	// not keep the packet, nor wait on this connection.
	handle func(packet []byte)
	// streaming sends replies to handle as well.
	streaming atomic.Bool
}

func (w *wire) Write(data []byte) (int, error) {
	if w.greeted {
		return w.Conn.Write(data)
	}
	w.greeted = true
	protocol := ""
	if w.cookie != nil {
		protocol = cookieProtocol
	}
	hello := make([]byte, 12+xgb.Pad(len(protocol))+xgb.Pad(len(w.cookie)))
	copy(hello, data[:6])
	le.PutUint16(hello[6:], uint16(len(protocol)))
	le.PutUint16(hello[8:], uint16(len(w.cookie)))
	copy(hello[12:], protocol)
	copy(hello[12+xgb.Pad(len(protocol)):], w.cookie)
	_, err := w.Conn.Write(hello)
	return len(data), err
}

func (w *wire) Read(into []byte) (int, error) {
	for len(w.unread) == 0 {
		if err := w.next(); err != nil {
			return 0, err
		}
	}
	n := copy(into, w.unread)
	w.unread = w.unread[n:]
	return n, nil
}

// next reads one packet, and leaves it in unread if it is for xgb.
func (w *wire) next() error {
	w.packet = w.packet[:0]
	if !w.setUp {
		w.setUp = true
		err := w.fill(8)
		if err == nil {
			err = w.fill(4 * int(le.Uint16(w.packet[6:])))
		}
		if err == nil {
			w.unread = w.packet
		}
		return err
	}
	if err := w.fill(packetSize); err != nil {
		return err
	}
	kind := w.packet[0]
	if kind == packetReply || kind == packetGeneric {
		if err := w.fill(4 * int(le.Uint32(w.packet[4:]))); err != nil {
			return err
		}
	}
	switch {
	case kind == packetError:
		if w.packet[1] >= firstExtensionError {
			w.packet[1] = xproto.BadImplementation
		}
		w.unread = w.packet
	case kind == packetReply && !w.streaming.Load():
		w.unread = w.packet
	default:
		w.handle(w.packet)
	}
	return nil
}

func (w *wire) fill(n int) error {
	have := len(w.packet)
	w.packet = slices.Grow(w.packet, n)[:have+n]
	_, err := io.ReadFull(w.in, w.packet[have:])
	return err
}
