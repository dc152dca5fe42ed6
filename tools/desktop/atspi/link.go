package atspi

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"runtime"
	"strconv"
	"strings"
	"sync"

	"github.com/godbus/dbus/v5"
)

// link is a connection to an application itself, for calls with plain types. One through
// the bus's daemon costs three times as much, and a window takes thousands.
type link struct {
	// app is the application's name on the bus.
	app    string
	socket net.Conn
	// alive ends when the connection does.
	alive context.Context
	close context.CancelFunc

	mu      sync.Mutex
	serial  uint32
	waiting map[uint32]chan *reply
	// queued is what has yet to be written. No caller waits for that, as the application may be frozen.
	queued  []byte
	sending bool
}

// linkTo returns nil if an application offers no link, as Qt and GTK 4 do not.
func (r *Reader) linkTo(w *walk, app string) *link {
	if known, asked := r.links.Load(app); asked {
		return known.(*link)
	}
	l := r.dialLink(w.ctx, app)
	w.silence.Reset(callLimit)
	if l == nil && w.err() != nil {
		return nil // it may answer another time
	}
	known, second := r.links.LoadOrStore(app, l)
	if l != nil && second {
		l.close()
	} else if l != nil {
		context.AfterFunc(l.alive, func() { r.links.CompareAndDelete(app, l) })
	}
	return known.(*link)
}

// socketOfApp asks over a connection of its own. For as long as the one that has asked
// is open, the application reports every event and every key, which slows it down.
func (r *Reader) socketOfApp(ctx context.Context, app string) (string, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel() // closes the connection
	bus, err := r.dialBus(ctx)
	if err != nil {
		return "", err
	}
	var address string
	err = bus.Object(app, registry.Path).CallWithContext(ctx, "org.a11y.atspi.Application.GetApplicationBusAddress", dbus.FlagNoAutoStart).Store(&address)
	if err != nil {
		return "", err
	}
	return socketOf(address)
}

func (r *Reader) dialLink(ctx context.Context, app string) *link {
	path, err := r.socketOfApp(ctx, app)
	if err != nil {
		return nil
	}
	socket, err := r.machine.Dial("unix", path)
	if err != nil {
		return nil
	}
	l := &link{app: app, socket: socket, waiting: map[uint32]chan *reply{}}
	l.alive, l.close = context.WithCancel(r.lifetime)
	context.AfterFunc(l.alive, func() { _ = socket.Close() })
	defer context.AfterFunc(ctx, l.close)()
	in := bufio.NewReaderSize(socket, 32<<10)
	if !l.authenticate(in) {
		l.close()
		return nil
	}
	go l.receive(in)
	// An application in a container names a path of its own, which here may be another's.
	var root node
	if !l.call(ctx, node{app, registry.Path}, accessible+".GetApplication", []any{&root}, nil) || root.Sender != app {
		l.close()
		return nil
	}
	return l
}

func (l *link) authenticate(in *bufio.Reader) bool {
	// A write that fails shows in the next read.
	_, _ = fmt.Fprintf(l.socket, "\x00AUTH EXTERNAL %x\r\n", strconv.Itoa(os.Geteuid()))
	answer, _ := in.ReadSlice('\n')
	_, _ = io.WriteString(l.socket, "BEGIN\r\n")
	return strings.HasPrefix(string(answer), "OK ")
}

// carries reports whether a call can go over the link, which may be nil.
func (l *link) carries(n node, results, args []any) bool {
	_, plainResults := signatureOf(results)
	_, plainArgs := signatureOf(args)
	return l != nil && n.Sender == l.app && plainResults && plainArgs && l.alive.Err() == nil
}

func (l *link) call(ctx context.Context, n node, method string, results, args []any) bool {
	answer := make(chan *reply, 1)
	l.mu.Lock()
	l.serial = max(1, l.serial+1)
	l.waiting[l.serial] = answer
	l.queued = append(l.queued, encodeCall(l.serial, n.Path, method, args)...)
	if !l.sending {
		l.sending = true
		go l.send()
	}
	l.mu.Unlock()
	select {
	case r := <-answer:
		return r.store(results)
	case <-ctx.Done():
	case <-l.alive.Done():
	}
	return false
}

func (l *link) send() {
	runtime.Gosched() // so that the callers which are ready share one write
	for data := l.takeQueued(); len(data) > 0; data = l.takeQueued() {
		if _, err := l.socket.Write(data); err != nil {
			l.close()
		}
	}
}

func (l *link) takeQueued() (data []byte) {
	l.mu.Lock()
	defer l.mu.Unlock()
	data, l.queued, l.sending = l.queued, nil, len(l.queued) > 0
	return data
}

func (l *link) receive(in *bufio.Reader) {
	defer l.close()
	for {
		header, err := in.Peek(fixedHeader)
		if err != nil {
			return
		}
		length, ok := messageLength(header)
		if !ok {
			return
		}
		message := make([]byte, length)
		if _, err := io.ReadFull(in, message); err != nil {
			return
		}
		r := parseReply(message)
		l.mu.Lock()
		if answer, awaited := l.waiting[r.to]; awaited {
			delete(l.waiting, r.to)
			answer <- r
		}
		l.mu.Unlock()
	}
}
