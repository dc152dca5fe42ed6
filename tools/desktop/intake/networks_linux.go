package intake

import (
	"iter"
	"os"
	"slices"
	"sync"

	"golang.org/x/sys/unix"
)

// network is a sandbox's, whose sockets the kernel describes only to a socket that was made there.
type network struct {
	mu     sync.Mutex // held from a request until its answer has been read
	socket *os.File
}

// sandboxNetworks holds each *network as a key.
var sandboxNetworks sync.Map

// AddNetwork lets the sockets of a sandbox's programs be seen, through a sock_diag socket that was made in it. remove closes that.
func AddNetwork(diagnostics *os.File) (remove func()) {
	added := &network{socket: diagnostics}
	sandboxNetworks.Store(added, nil)
	return func() {
		sandboxNetworks.Delete(added)
		added.mu.Lock()
		defer added.mu.Unlock()
		_ = diagnostics.Close() // nothing is lost with it
	}
}

// askKernel sends a sock_diag request, which zeros fill up to its size, in each network. It yields the
// sockets that hold the answers. Each answer must be read to its end, as the socket may be used again.
func askKernel(flags, size uint32, body ...uint32) iter.Seq[int] {
	request := make([]byte, size)
	for i, word := range slices.Concat([]uint32{size, (unix.NLM_F_REQUEST|flags)<<16 | unix.SOCK_DIAG_BY_FAMILY, 0, 0}, body) {
		native.PutUint32(request[4*i:], word)
	}
	return func(yield func(int) bool) {
		ask := func(kernel int) (goOn bool) {
			_, err := unix.Write(kernel, request)
			return err != nil || yield(kernel)
		}
		own, err := unix.Socket(unix.AF_NETLINK, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, unix.NETLINK_SOCK_DIAG)
		if err != nil {
			return
		}
		defer unix.Close(own)
		if !ask(own) {
			return
		}
		sandboxNetworks.Range(func(key, _ any) bool {
			other := key.(*network)
			other.mu.Lock()
			defer other.mu.Unlock()
			return ask(int(other.socket.Fd()))
		})
	}
}
