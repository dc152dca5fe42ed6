//go:build unix

package proc

import (
	"os"

	"golang.org/x/sys/unix"
)

// sessionLeader returns 0 if this process is the leader.
func sessionLeader() int {
	leader, err := unix.Getsid(0)
	if err != nil || leader == os.Getpid() {
		return 0
	}
	return leader
}
