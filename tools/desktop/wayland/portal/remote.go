//go:build linux

package portal

import (
	"context"
	"errors"
	"fmt"
	"image"
	"math"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/godbus/dbus/v5"

	"reins/tools/desktop"
	"reins/tools/desktop/wayland/xkb"
)

// BySymbol marks a key's code as a keysym, which the compositor looks up in the person's layout.
const BySymbol = 1 << 31

// arrivalWait is how long the pointer gets to show a motion. One that an application has locked never does.
const arrivalWait = 500 * time.Millisecond

// Position is where the pointer is, to a fraction of a pixel.
type Position struct{ X, Y float64 }

// Remote is a desktop.Input and a desktop.Guarded, by the RemoteDesktop portal. The portal
// confirms nothing, so the compositor is asked where the pointer is. It moves by
// distances, as a place would need a video stream of the screen.
type Remote struct {
	MotionTracker
	Bus *Bus
	// TokenFile keeps the person's answer, where the portal can remember one.
	TokenFile string
	Where     func() (Position, error)
	// Step is the least motion that Where shows. Only Sync needs it.
	Step float64

	admitting sync.Mutex
	session   atomic.Pointer[dbus.ObjectPath] // nil until the person has agreed
	unsettled atomic.Bool                     // something has been sent since the last Sync
}

// Admit starts a session, unless there is one.
func (r *Remote) Admit(ctx context.Context) error {
	r.admitting.Lock()
	defer r.admitting.Unlock()
	if r.Admitted() {
		return nil
	}
	session, err := r.Bus.createSession(ctx, "RemoteDesktop")
	if err != nil {
		return refusal(err)
	}
	const keyboardAndPointer, untilRevoked = uint32(3), uint32(2)
	wanted := options{"types": dbus.MakeVariant(keyboardAndPointer), "persist_mode": dbus.MakeVariant(untilRevoked)}
	if token, err := os.ReadFile(r.TokenFile); err == nil && len(token) > 0 {
		wanted["restore_token"] = dbus.MakeVariant(string(token))
	}
	var granted options
	_, err = r.Bus.request(ctx, "RemoteDesktop.SelectDevices", wanted, session)
	if err == nil {
		granted, err = r.Bus.request(ctx, "RemoteDesktop.Start", nil, session, "")
	}
	if devices, _ := granted["devices"].Value().(uint32); err == nil && devices&keyboardAndPointer != keyboardAndPointer {
		err = errors.New("remote interaction was not switched on in the desktop's own dialog")
	}
	// A token works once.
	token, _ := granted["restore_token"].Value().(string)
	err = errors.Join(err, os.WriteFile(r.TokenFile, []byte(token), 0o600))
	if err != nil {
		r.Bus.Object(prefix+"Desktop", session).Go(prefix+"Session.Close", dbus.FlagNoReplyExpected, nil)
		return refusal(err)
	}
	// The person has ended it from the desktop's own indicator.
	r.Bus.Listen(session, prefix+"Session.Closed", func([]any) { _ = r.Bus.Close() })
	r.session.Store(&session)
	return nil
}

func refusal(cause error) error {
	return fmt.Errorf("reins may not use the mouse and keyboard, as %w: try again, or use `--desktop private`", cause)
}

// Admitted reports whether there is a session.
func (r *Remote) Admitted() bool { return r.session.Load() != nil }

// Notify sends one of the portal's events.
func (r *Remote) Notify(what string, args ...any) error {
	session := r.session.Load()
	if session == nil {
		return errors.New("the desktop has not allowed reins the mouse and keyboard")
	}
	r.unsettled.Store(true)
	return r.Bus.portal().Call(prefix+"RemoteDesktop.Notify"+what, 0, append([]any{*session, options{}}, args...)...).Err
}

func state(down bool) uint32 {
	if down {
		return 1
	}
	return 0
}

// Key presses or releases a key, by its code or by its symbol.
func (r *Remote) Key(code uint32, down bool) error {
	if code&BySymbol != 0 {
		return r.Notify("KeyboardKeysym", int32(code&^BySymbol), state(down))
	}
	return r.Notify("KeyboardKeycode", int32(code), state(down))
}

// Button presses or releases a button. A notch of the wheel has no release.
func (r *Remote) Button(button desktop.Button, down bool) error {
	if code, axis, notches := xkb.Button(button); code != 0 {
		return r.Notify("PointerButton", int32(code), state(down))
	} else if down {
		return r.Notify("PointerAxisDiscrete", axis, int32(notches))
	}
	return nil
}

// Released is true at once: a compositor keeps the events' order.
func (*Remote) Released(desktop.Button) (bool, error) { return true, nil }

// Pointer returns where the pointer is.
func (r *Remote) Pointer() (image.Point, error) {
	at, err := r.Where()
	return image.Pt(int(math.Floor(at.X)), int(math.Floor(at.Y))), err
}

// shift moves the pointer from where it is, and returns where it then is.
func (r *Remote) shift(from Position, dx, dy float64) (now Position, err error) {
	err = r.Notify("PointerMotion", dx, dy)
	for deadline := time.Now().Add(arrivalWait); err == nil; time.Sleep(200 * time.Microsecond) {
		now, err = r.Where()
		if now != from || time.Now().After(deadline) {
			break
		}
	}
	r.unsettled.Store(false)
	return now, err
}

// Move puts the pointer in a pixel. A motion is cut short at a monitor's edge, so it may take several.
func (r *Remote) Move(to image.Point) error {
	at, err := r.Where()
	r.setMoving(true)
	defer r.setMoving(false)
	for try := 0; try < 4 && err == nil && (int(math.Floor(at.X)) != to.X || int(math.Floor(at.Y)) != to.Y); try++ {
		at, err = r.shift(at, float64(to.X)-at.X, float64(to.Y)-at.Y)
	}
	return err
}

// Sync sends the smallest possible motion, and waits until it shows. All earlier input has arrived by then.
func (r *Remote) Sync() error {
	if !r.unsettled.Load() {
		return nil
	}
	at, err := r.Where()
	if err != nil {
		return err
	}
	// Alternate the direction, so that the pointer does not drift.
	step := r.Step
	if int(math.Round(at.X/r.Step))%2 == 1 {
		step = -step
	}
	_, err = r.shift(at, step, 0)
	return err
}
