//go:build linux

package x11

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"
)

// errGone is the error of every call once the connection has ended.
var errGone = errors.New("the connection to the X server was lost")

// xgb would print a line for each connection that ends.
func init() { xgb.Logger.SetOutput(io.Discard) }

// Conn is an xgb connection that is safe to use beside others in one process.
type Conn struct {
	*xgb.Conn
	Screen *xproto.ScreenInfo
	wire   *wire
	sender *fileSender
	local  bool
	gone   chan struct{}

	atomMu sync.Mutex
	atoms  map[string]xproto.Atom
}

// Dial connects to an X server. handle gets each event's bytes, in order; it
// must not keep them, nor wait on this connection.
func Dial(address Address, handle func(event []byte)) (*Conn, error) {
	host, number, screen, err := address.split()
	if err != nil {
		return nil, err
	}
	socket, err := address.dialServer(host, number)
	if err != nil {
		return nil, fmt.Errorf("no X server answers at DISPLAY=%s: %w", address.Display, err)
	}
	sender := &fileSender{Conn: socket}
	w := &wire{Conn: sender, cookie: address.cookie(host, number), in: bufio.NewReader(socket), handle: handle}
	_ = socket.SetDeadline(time.Now().Add(dialWait)) // fails only for a closed socket
	x, err := xgb.NewConnNet(w)
	if err != nil {
		_ = socket.Close()
		if errors.Is(err, os.ErrDeadlineExceeded) {
			return nil, fmt.Errorf("the X server at DISPLAY=%s does not answer: %w", address.Display, os.ErrDeadlineExceeded)
		}
		return nil, fmt.Errorf("the X server at DISPLAY=%s did not let reins in (is XAUTHORITY right?): %s",
			address.Display, strings.TrimSpace(err.Error()))
	}
	_ = socket.SetDeadline(time.Time{})
	c := &Conn{Conn: x, wire: w, sender: sender, local: host == "", gone: make(chan struct{}), atoms: map[string]xproto.Atom{}}
	go c.drain()
	roots := xproto.Setup(x).Roots
	if screen >= len(roots) {
		c.Close()
		return nil, fmt.Errorf("the X server at DISPLAY=%s has no screen %d", address.Display, screen)
	}
	c.Screen = &roots[screen]
	return c, nil
}

// drain discards the errors of unchecked requests, which would block replies in time.
func (c *Conn) drain() {
	defer close(c.gone)
	for {
		if event, err := c.WaitForEvent(); event == nil && err == nil {
			return
		}
	}
}

// Close closes the socket itself, as xgb's Close would wait for a frozen server.
func (c *Conn) Close() {
	_ = c.wire.Close()
	<-c.gone
}

// Use makes an extension's requests available, in place of its package's Init.
func (c *Conn) Use(name string) error {
	reply, err := xproto.QueryExtension(c.Conn, uint16(len(name)), name).Reply()
	if err != nil {
		return c.explain(err)
	}
	if !reply.Present {
		return fmt.Errorf("the X server lacks the %s extension", name)
	}
	c.ExtLock.Lock()
	defer c.ExtLock.Unlock()
	c.Extensions[name] = reply.MajorOpcode
	return nil
}

// Request sends a request of an extension that xgb has no package for, and
// waits for its outcome.
func (c *Conn) Request(extension string, minor byte, body []byte, hasReply bool) (reply []byte, err error) {
	request := make([]byte, 4+xgb.Pad(len(body)))
	c.ExtLock.RLock()
	request[0], request[1] = c.Extensions[extension], minor
	c.ExtLock.RUnlock()
	le.PutUint16(request[2:], uint16(len(request)/4))
	copy(request[4:], body)
	cookie := c.NewCookie(true, hasReply)
	c.NewRequest(request, cookie)
	if hasReply {
		reply, err = cookie.Reply()
	} else {
		err = cookie.Check()
	}
	if err != nil {
		err = fmt.Errorf("%s request %d: %w", extension, minor, c.explain(err))
	}
	return reply, err
}

// Atom returns the named atom, or 0 once the connection is gone.
func (c *Conn) Atom(name string) xproto.Atom {
	c.atomMu.Lock()
	atom, known := c.atoms[name]
	c.atomMu.Unlock()
	if known {
		return atom
	}
	reply, err := xproto.InternAtom(c.Conn, false, uint16(len(name)), name).Reply()
	if err != nil {
		return 0
	}
	c.atomMu.Lock()
	defer c.atomMu.Unlock()
	c.atoms[name] = reply.Atom
	return reply.Atom
}

// askProperty asks for a window's property, so that several can share one round trip.
func (c *Conn) askProperty(window xproto.Window, name string) xproto.GetPropertyCookie {
	const maxWords = 1 << 14
	return xproto.GetProperty(c.Conn, false, window, c.Atom(name), xproto.GetPropertyTypeAny, 0, maxWords)
}

// property returns a window's property; Type is 0 if it has none.
func (c *Conn) property(window xproto.Window, name string) (*xproto.GetPropertyReply, error) {
	reply, err := c.askProperty(window, name).Reply()
	return reply, c.explain(err)
}

// uint32s returns a property that is a list of windows or atoms.
func (c *Conn) uint32s(window xproto.Window, name string) ([]uint32, error) {
	values, err := uint32sOf(c.askProperty(window, name))
	return values, c.explain(err)
}

func uint32sOf(asked xproto.GetPropertyCookie) (values []uint32, err error) {
	reply, err := asked.Reply()
	if err != nil || reply.Format != 32 {
		return nil, err
	}
	for i := range int(reply.ValueLen) {
		values = append(values, le.Uint32(reply.Value[4*i:]))
	}
	return values, nil
}

// alive returns errGone once the connection has ended. A request that has no reply reports no other error.
func (c *Conn) alive() error {
	select {
	case <-c.gone:
		return errGone
	default:
		return nil
	}
}

func (c *Conn) explain(err error) error {
	if errors.Is(err, io.EOF) {
		return errGone
	}
	return err
}
