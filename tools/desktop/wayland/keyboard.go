//go:build linux

package wayland

import (
	"errors"
	"io"
	"strings"
	"sync/atomic"
)

// ErrNoKeyState is the answer to a program whose desktop entry does not ask for KDE's key state.
var ErrNoKeyState = errors.New("the compositor does not tell of CapsLock")

// Keyboard follows the seat's keymap, and by KDE's protocol its CapsLock.
type Keyboard struct {
	conn     *Conn
	locks    object
	keymap   atomic.Pointer[string]
	capsLock atomic.Bool
}

// NewKeyboard starts to follow them.
func (c *Conn) NewKeyboard() (*Keyboard, error) {
	const getKeyboard, newKeymap, capsLock = 1, 0, 0
	seat, err := c.bind("wl_seat")
	if err != nil {
		return nil, err
	}
	locks, err := c.bind("org_kde_kwin_keystate")
	if err != nil {
		return nil, ErrNoKeyState
	}
	k := &Keyboard{conn: c, locks: locks[0]}
	k.keymap.Store(new(""))
	c.setHandler(k.locks, func(_ uint16, event *message) {
		if event.number() == capsLock {
			k.capsLock.Store(event.number() != 0)
		}
	})
	c.create(seat[0], getKeyboard, func(opcode uint16, event *message) {
		if opcode != newKeymap {
			return
		}
		file, _, size := event.file(), event.number(), event.number()
		defer file.Close()
		source, _ := io.ReadAll(io.NewSectionReader(file, 0, int64(size))) // half a keymap is refused where it is read
		k.keymap.Store(new(strings.TrimRight(string(source), "\x00")))
	}, newID)
	return k, nil
}

// Now returns the keymap's source, and whether CapsLock is on.
func (k *Keyboard) Now() (keymap string, capsLock bool, err error) {
	const fetchStates = 0
	k.conn.send(k.locks, fetchStates)
	err = k.conn.Sync()
	return *k.keymap.Load(), k.capsLock.Load(), err
}
