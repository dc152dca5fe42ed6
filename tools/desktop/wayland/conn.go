//go:build linux

// Package wayland is a Wayland client for what compositors share: monitors, a
// ring on a layer, the clipboard, and wlroots's capture and virtual input. Its
// sub-packages are the back ends, one for each compositor.
package wayland

import (
	"encoding/binary"
	"errors"
	"fmt"
	"net"
	"os"
	"slices"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

var (
	le = binary.NativeEndian
	// ErrGone is the error of every call once the connection has ended.
	ErrGone = errors.New("the connection to the compositor was lost")
)

// answerWait bounds a wait for what a compositor may never do, such as draw on a monitor that is off.
const answerWait = 3 * time.Second

// object is an object's ID, and display the first one's.
type object = uint32

const display object = 1

// handler gets an object's events on the connection's reader. It must not wait for the compositor.
type handler func(opcode uint16, event *message)

type global struct{ name, version uint32 }

// Conn is a connection to a compositor.
type Conn struct {
	socket   *net.UnixConn
	registry object
	gone     chan struct{}
	outputs  outputs

	// sending keeps new IDs in the order in which the compositor hears of them.
	sending sync.Mutex

	mu       sync.Mutex
	handlers map[object]handler
	free     []object
	lastID   object
	globals  map[string]global
	fault    error
}

// Dial connects to the compositor at a socket.
func Dial(path string) (*Conn, error) {
	socket, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: path, Net: "unix"})
	if err != nil {
		return nil, fmt.Errorf("no compositor answers: %w", err)
	}
	c := &Conn{socket: socket, gone: make(chan struct{}), lastID: display, globals: map[string]global{}}
	c.handlers = map[object]handler{display: c.handleDisplay}
	go c.read()
	defer time.AfterFunc(answerWait, c.Close).Stop()
	const getRegistry = 1
	c.registry = c.create(display, getRegistry, c.handleRegistry, newID)
	err = c.Sync()
	if err == nil {
		err = c.watchOutputs()
	}
	if err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

// Gone is closed when the connection is lost or closed.
func (c *Conn) Gone() <-chan struct{} { return c.gone }

// Close does not wait for the compositor.
func (c *Conn) Close() { _ = c.socket.Close() }

func (c *Conn) alive() error {
	select {
	case <-c.gone:
		c.mu.Lock()
		defer c.mu.Unlock()
		return errors.Join(ErrGone, c.fault)
	default:
		return nil
	}
}

// argument is one of a request's.
type argument struct {
	data []byte
	file *os.File
}

// newID stands for the object that a request creates.
var newID = argument{}

func number[N ~int | ~uint32](n N) argument { return argument{data: le.AppendUint32(nil, uint32(n))} }

func text(s string) argument {
	return argument{data: append(append(le.AppendUint32(nil, uint32(len(s)+1)), s...), make([]byte, 4-len(s)%4)...)}
}

// send makes a request. If it fails, so does the connection, and the next call says so.
func (c *Conn) send(to object, opcode uint16, args ...argument) { c.create(to, opcode, nil, args...) }

// create is send for a request with newID among its arguments. handle may be nil.
func (c *Conn) create(parent object, opcode uint16, handle handler, args ...argument) (id object) {
	c.sending.Lock()
	defer c.sending.Unlock()
	request, rights := make([]byte, 8, 64), []byte(nil)
	for _, arg := range args {
		switch {
		case arg.file != nil:
			rights = unix.UnixRights(int(arg.file.Fd()))
		case arg.data == nil:
			id = c.register(handle)
			request = le.AppendUint32(request, id)
		default:
			request = append(request, arg.data...)
		}
	}
	le.PutUint32(request, parent)
	le.PutUint32(request[4:], uint32(len(request))<<16|uint32(opcode))
	if _, _, err := c.socket.WriteMsgUnix(request, rights, nil); err != nil {
		c.Close()
	}
	return id
}

func (c *Conn) register(handle handler) (id object) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if last := len(c.free) - 1; last >= 0 {
		id, c.free = c.free[last], c.free[:last]
	} else {
		c.lastID++
		id = c.lastID
	}
	c.handlers[id] = handle
	return id
}

func (c *Conn) setHandler(id object, handle handler) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.handlers[id] = handle
	if handle == nil {
		delete(c.handlers, id)
	}
}

// bind takes the first version of each of the compositor's protocols.
func (c *Conn) bind(names ...string) (ids []object, err error) {
	for _, name := range names {
		c.mu.Lock()
		offered, has := c.globals[name]
		c.mu.Unlock()
		if !has {
			return nil, fmt.Errorf("the compositor lacks %s", name)
		}
		ids = append(ids, c.create(c.registry, 0, nil, number(offered.name), text(name), number(1), newID))
	}
	return ids, nil
}

// signal returns a handler that closes the channel at the object's first event.
func signal() (handler, <-chan struct{}) {
	done := make(chan struct{})
	once := sync.OnceFunc(func() { close(done) })
	return func(uint16, *message) { once() }, done
}

// Sync returns once the compositor has handled all that was sent.
func (c *Conn) Sync() error {
	handle, done := signal()
	c.create(display, 0, handle, newID)
	select {
	case <-done:
	case <-c.gone:
	}
	return c.alive()
}

// await waits for something that the compositor is to do; what names it for an error.
func await[T any](c *Conn, done <-chan T, what string) (value T, err error) {
	select {
	case value = <-done:
	case <-c.gone:
	case <-time.After(answerWait):
		return value, fmt.Errorf("the compositor did not %s: is the monitor off?", what)
	}
	return value, c.alive()
}

func (c *Conn) handleDisplay(opcode uint16, event *message) {
	id := event.number()
	c.mu.Lock()
	defer c.mu.Unlock()
	if opcode == 0 {
		event.number()
		c.fault = errors.New(event.text())
		return
	}
	delete(c.handlers, id)
	c.free = append(c.free, id)
}

func (c *Conn) handleRegistry(opcode uint16, event *message) {
	name := event.number()
	if opcode != 0 {
		c.outputs.remove(name)
		return
	}
	kind := event.text()
	c.mu.Lock()
	if _, has := c.globals[kind]; !has {
		c.globals[kind] = global{name: name, version: event.number()}
	}
	c.mu.Unlock()
	if kind == "wl_output" {
		c.addOutput(name)
	}
}

// message is an event's arguments, read in order.
type message struct {
	data  []byte
	files *[]int
}

func (m *message) number() uint32 {
	n := le.Uint32(m.data)
	m.data = m.data[4:]
	return n
}

func (m *message) text() string {
	size := int(m.number())
	s := string(m.data[:max(0, size-1)])
	m.data = m.data[(size+3)&^3:]
	return s
}

func (m *message) file() *os.File {
	fd := (*m.files)[0]
	*m.files = (*m.files)[1:]
	return os.NewFile(uintptr(fd), "wayland")
}

func (c *Conn) read() {
	defer close(c.gone)
	var pending []byte
	var files []int
	data, control := make([]byte, 1<<14), make([]byte, 512)
	for {
		n, controlSize, _, _, err := c.socket.ReadMsgUnix(data, control)
		if err != nil || n == 0 {
			return
		}
		parts, _ := unix.ParseSocketControlMessage(control[:controlSize]) // the kernel wrote it
		for _, part := range parts {
			more, _ := unix.ParseUnixRights(&part)
			files = append(files, more...)
		}
		pending = append(pending, data[:n]...)
		for len(pending) >= 8 {
			header := le.Uint32(pending[4:])
			size := int(header >> 16)
			if len(pending) < size {
				break
			}
			c.mu.Lock()
			handle := c.handlers[le.Uint32(pending)]
			c.mu.Unlock()
			if handle != nil {
				handle(uint16(header), &message{data: pending[8:size], files: &files})
			}
			pending = slices.Delete(pending, 0, size)
		}
	}
}

// memoryFile returns a file that lives in memory only.
func memoryFile(content []byte) (*os.File, error) {
	fd, err := unix.MemfdCreate("reins", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, err
	}
	file := os.NewFile(uintptr(fd), "reins")
	if _, err := file.Write(content); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}
