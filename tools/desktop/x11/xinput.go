//go:build linux

package x11

import (
	"errors"
	"strings"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"
)

// The part of XInput 2.2 that reins uses; xgb has no package for it.
const (
	xinputName = "XInputExtension"

	xiSelectEvents = 46
	xiQueryVersion = 47
	xiQueryDevice  = 48

	xiAllDevices       = 0
	xiAllMasterDevices = 1

	xiRawKeyPress      = 13
	xiRawKeyRelease    = 14
	xiRawButtonPress   = 15
	xiRawButtonRelease = 16
	xiRawMotion        = 17
	xiRawTouchBegin    = 22
	xiRawTouchUpdate   = 23
	xiRawTouchEnd      = 24
)

// devices are the server's own stand-ins for synthetic input.
type devices struct{ keyboard, pointer uint16 }

// useXInput asks for version 2.2, the first to send raw events during grabs.
func useXInput(c *Conn) error {
	reply, err := c.Request(xinputName, xiQueryVersion, []byte{2, 0, 2, 0}, true)
	if err == nil && le.Uint16(reply[8:]) == 2 && le.Uint16(reply[10:]) < 2 {
		err = errors.New("the X server's XInput is older than 2.2")
	}
	return err
}

// Devices returns the IDs of the server's input devices, by name.
func Devices(c *Conn) (map[string]uint16, error) {
	err := c.Use(xinputName)
	if err == nil {
		err = useXInput(c)
	}
	if err != nil {
		return nil, err
	}
	reply, err := c.Request(xinputName, xiQueryDevice, []byte{xiAllDevices, 0, 0, 0}, true)
	if err != nil {
		return nil, err
	}
	ids := map[string]uint16{}
	info := reply[packetSize:]
	for range le.Uint16(reply[8:]) {
		classes, nameLength := le.Uint16(info[6:]), int(le.Uint16(info[8:]))
		ids[strings.TrimRight(string(info[12:12+nameLength]), "\x00")] = le.Uint16(info)
		info = info[12+xgb.Pad(nameLength):]
		for range classes {
			info = info[4*int(le.Uint16(info[2:])):]
		}
	}
	return ids, nil
}

func findDevices(c *Conn) (devices, error) {
	ids, err := Devices(c)
	found := devices{keyboard: ids["Virtual core XTEST keyboard"], pointer: ids["Virtual core XTEST pointer"]}
	if err == nil && (found.keyboard == 0 || found.pointer == 0) {
		err = errors.New("the X server has no XTEST devices")
	}
	return found, err
}

func selectRawEvents(c *Conn, root xproto.Window) error {
	body := le.AppendUint32(nil, uint32(root))
	body = le.AppendUint32(body, 1) // one mask
	body = le.AppendUint16(body, xiAllMasterDevices)
	body = le.AppendUint16(body, 1) // of one word
	body = le.AppendUint32(body, 1<<xiRawKeyPress|1<<xiRawKeyRelease|1<<xiRawButtonPress|1<<xiRawButtonRelease|1<<xiRawMotion|
		1<<xiRawTouchBegin|1<<xiRawTouchUpdate|1<<xiRawTouchEnd)
	_, err := c.Request(xinputName, xiSelectEvents, body, false)
	return err
}
