package proc

import (
	"iter"
	"os"
	"regexp"
	"strconv"
	"strings"
)

// realUser finds a process's user in its status. The owner of its folder in /proc is root if it forbids debugging.
var realUser = regexp.MustCompile(`(?m)^Uid:\s+(\d+)`)

// AncestorEnvirons yields the environments that this process's parent, grandparent and so on
// were started with. It ends at the first that is another user's, which root could otherwise read.
func AncestorEnvirons() iter.Seq[[]string] {
	return func(yield func([]string) bool) {
		for pid := os.Getppid(); pid > 0; {
			user, fields := realUser.FindSubmatch(procFile(pid, "status")), statFields(pid)
			if user == nil || fields == nil || string(user[1]) != strconv.Itoa(os.Getuid()) {
				return
			}
			if !yield(strings.Split(string(environOf(pid)), "\x00")) {
				return
			}
			pid, _ = strconv.Atoi(fields[statParent]) // the kernel writes a number
		}
	}
}
