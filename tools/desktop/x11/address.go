//go:build linux

package x11

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"reins/tools/desktop"
)

const (
	cookieProtocol = "MIT-MAGIC-COOKIE-1"
	familyLocal    = 256
	familyWild     = 65535
	// dialWait bounds the handshake.
	dialWait = 3 * time.Second
)

// Address says how to reach an X server.
type Address struct {
	Display   string `json:"display"`
	Authority string `json:"authority"` // the Xauthority file; it need not exist
	// Machine is where the server runs; nil means this one.
	Machine desktop.Machine `json:"-"`
}

func (a Address) machine() desktop.Machine { return cmp.Or(a.Machine, desktop.Local) }

// AddressFromEnv returns the person's X server. Display is empty if there is none.
func AddressFromEnv() Address {
	authority := os.Getenv("XAUTHORITY")
	if authority == "" {
		authority = filepath.Join(os.Getenv("HOME"), ".Xauthority")
	}
	return Address{Display: os.Getenv("DISPLAY"), Authority: authority}
}

// split takes HOST:NUMBER.SCREEN apart.
func (a Address) split() (host string, number, screen int, err error) {
	colon := strings.LastIndex(a.Display, ":")
	numberText, screenText, hasScreen := strings.Cut(a.Display[colon+1:], ".")
	number, err = strconv.Atoi(numberText)
	if err == nil && hasScreen {
		screen, err = strconv.Atoi(screenText)
	}
	if colon < 0 || err != nil || number < 0 || screen < 0 {
		return "", 0, 0, fmt.Errorf("DISPLAY is %q, which is not of the form :0", a.Display)
	}
	host = a.Display[:colon]
	if host == "unix" {
		host = ""
	}
	return host, number, screen, nil
}

func (a Address) dialServer(host string, number int) (net.Conn, error) {
	if host != "" {
		return a.machine().Dial("tcp", net.JoinHostPort(host, strconv.Itoa(6000+number)))
	}
	path := "/tmp/.X11-unix/X" + strconv.Itoa(number)
	conn, err := a.machine().Dial("unix", path)
	if err != nil {
		// Sandboxes hide /tmp, and leave the abstract socket of the same name.
		if abstract, again := a.machine().Dial("unix", "@"+path); again == nil {
			return abstract, nil
		}
	}
	return conn, err
}

// cookie finds the display's secret, or nil: a server may well ask for none.
func (a Address) cookie(host string, number int) []byte {
	data, _ := a.machine().ReadFile(a.Authority)
	thisHost, _ := os.Hostname()
	field := func() string {
		if len(data) < 2 || len(data) < 2+int(binary.BigEndian.Uint16(data)) {
			data = nil
			return ""
		}
		end := 2 + int(binary.BigEndian.Uint16(data))
		value := string(data[2:end])
		data = data[end:]
		return value
	}
	var otherHost []byte
	for len(data) >= 2 {
		family := binary.BigEndian.Uint16(data)
		data = data[2:]
		address, display, protocol, secret := field(), field(), field(), field()
		if protocol != cookieProtocol || (display != "" && display != strconv.Itoa(number)) {
			continue
		}
		if family == familyWild || (family == familyLocal && address == thisHost && (host == "" || host == "localhost")) {
			return []byte(secret)
		}
		// The machine may have been renamed since the login.
		if family == familyLocal && host == "" {
			otherHost = []byte(secret)
		}
	}
	return otherHost
}

// AuthorityFile returns an Xauthority file that gives secret for any display.
func AuthorityFile(secret []byte) []byte {
	file := binary.BigEndian.AppendUint16(nil, familyWild)
	for _, field := range []string{"", "", cookieProtocol, string(secret)} {
		file = append(binary.BigEndian.AppendUint16(file, uint16(len(field))), field...)
	}
	return file
}
