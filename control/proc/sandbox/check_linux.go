package sandbox

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"

	"reins/control/proc"
	"reins/control/userpath"
)

// Check finds what would keep a sandbox with these folders from starting, as far as that can be told without trying.
func Check(folders ...string) error {
	if _, err := findBubblewrap(); err != nil {
		return err
	}
	if err := kernelSettings(readSetting).checkNamespaces(); err != nil {
		return err
	}
	table, err := os.ReadFile("/proc/self/mountinfo")
	if err != nil {
		return fmt.Errorf("a sandbox needs /proc: %w", err)
	}
	return checkMounts(string(table), folders)
}

func findBubblewrap() (string, error) {
	path, err := exec.LookPath("bwrap")
	if err != nil {
		return "", errors.New("a sandbox needs bubblewrap, which is not installed: on Debian or Ubuntu, run `sudo apt install bubblewrap`")
	}
	return path, nil
}

// checkMounts refuses a folder with a mount below it, as the kernel does: an overlay would show what the mount covers.
func checkMounts(table string, folders []string) error {
	for line := range strings.Lines(table) {
		const pointField = 4
		// The kernel writes blanks and backslashes in octal, as Go does.
		point, err := strconv.Unquote(`"` + strings.ReplaceAll(strings.Fields(line)[pointField], `"`, `\"`) + `"`)
		if err != nil {
			continue // it is not UTF-8, and the kernel will refuse it in its own words
		}
		for _, folder := range folders {
			if point != folder && userpath.Within(point, folder) {
				return fmt.Errorf("a sandbox cannot take %s, as another file system is mounted inside it, at %s: allow the folders below it that the task needs, or unmount that", folder, point)
			}
		}
	}
	return nil
}

// kernelSettings returns the value of a sysctl, or "" if this kernel has none of that name.
type kernelSettings func(name string) string

func readSetting(name string) string {
	value, _ := os.ReadFile("/proc/sys/" + strings.ReplaceAll(name, ".", "/"))
	return strings.TrimSpace(string(value))
}

func (setting kernelSettings) checkNamespaces() error {
	const refusal = "a sandbox needs user namespaces, which this system has turned off: run `sudo sysctl %s`, and put that setting into a file in /etc/sysctl.d"
	switch {
	case setting("user.max_user_namespaces") == "0":
		return fmt.Errorf(refusal, "user.max_user_namespaces=15000")
	case setting("kernel.unprivileged_userns_clone") == "0" && os.Geteuid() != 0:
		return fmt.Errorf(refusal, "kernel.unprivileged_userns_clone=1")
	}
	return nil
}

// explainDenial adds the cure to a refusal of namespaces or of mounts in them.
func (setting kernelSettings) explainDenial(cause error) error {
	if setting("kernel.apparmor_restrict_unprivileged_userns") == "1" {
		return fmt.Errorf("AppArmor keeps reins from making a sandbox (%w): install reins's .deb, which brings a profile, or put "+
			"`abi <abi/4.0>, profile reins %q flags=(unconfined) { userns, }` into /etc/apparmor.d/reins and run `sudo apparmor_parser -r /etc/apparmor.d/reins`; then `reins quit`",
			cause, proc.Executable())
	}
	return fmt.Errorf("this system keeps reins from making a sandbox (%w): it needs Linux 5.11 or later, and the right to make user namespaces and to mount in them, "+
		"which a container or a restricted service has only if it is started with that right", cause)
}
