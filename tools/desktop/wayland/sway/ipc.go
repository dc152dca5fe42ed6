//go:build linux

package sway

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"sync"

	"reins/tools/desktop/wayland"
)

const magic = "i3-ipc"

// The kinds of message.
const (
	runCommand      = 0
	subscribe       = 2
	getTree         = 4
	getBindingModes = 8
	getSeats        = 101
	workspaceEvent  = 0x80000000
	bindingEvent    = 0x80000005
)

// ipc is a connection to sway's own socket, for what Wayland does not tell: windows and key bindings.
type ipc struct {
	mu sync.Mutex
	net.Conn
}

func dial(path string) (*ipc, error) {
	conn, err := net.Dial("unix", path)
	if err != nil {
		return nil, fmt.Errorf("sway does not answer at SWAYSOCK: %w", err)
	}
	return &ipc{Conn: conn}, nil
}

func (c *ipc) receive() (kind uint32, body []byte, err error) {
	header := make([]byte, len(magic)+8)
	_, err = io.ReadFull(c, header)
	if err == nil {
		kind, body = binary.NativeEndian.Uint32(header[len(magic)+4:]), make([]byte, binary.NativeEndian.Uint32(header[len(magic):]))
		_, err = io.ReadFull(c, body)
	}
	if err != nil {
		return 0, nil, wayland.ErrGone
	}
	return kind, body, nil
}

func ask[T any](c *ipc, kind uint32, body string) (answer T, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	request := binary.NativeEndian.AppendUint32(binary.NativeEndian.AppendUint32([]byte(magic), uint32(len(body))), kind)
	_, _ = c.Write(append(request, body...)) // the read fails likewise
	_, data, err := c.receive()
	if err == nil {
		err = json.Unmarshal(data, &answer)
	}
	return answer, err
}

type outcome struct {
	Success bool
	Error   string
}

func (c *ipc) run(command string) error {
	outcomes, err := ask[[]outcome](c, runCommand, command)
	for _, o := range outcomes {
		if !o.Success {
			return fmt.Errorf("sway refused it: %s", o.Error)
		}
	}
	return err
}
