package desktop

import (
	"net"
	"os"
	"time"
)

// Machine is where a desktop's servers and programs run. In a sandbox they have sockets, files and process IDs of their own.
type Machine interface {
	Dial(network, address string) (net.Conn, error)
	ReadFile(path string) ([]byte, error)
	// HostPID turns the process ID that a program reports into the one that reins knows, or 0.
	HostPID(pid int) int
}

// Local is the machine as reins itself sees it.
var Local Machine = local{}

type local struct{}

func (local) Dial(network, address string) (net.Conn, error) {
	return (&net.Dialer{Timeout: 3 * time.Second}).Dial(network, address)
}

func (local) ReadFile(path string) ([]byte, error) { return os.ReadFile(path) }
func (local) HostPID(pid int) int                  { return pid }
