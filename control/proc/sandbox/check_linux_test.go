package sandbox

import (
	"errors"
	"strings"
	"testing"
)

func TestOnlyAMountBelowAFolderRefusesIt(t *testing.T) {
	const table = "1 0 8:1 / / rw - ext4 /dev/a rw\n2 1 8:2 / /data rw - ext4 /dev/b rw\n3 1 0:3 / /home/ann/My\\040Files/usb rw - vfat /dev/c rw\n"
	for folder, refused := range map[string]bool{"/data": false, "/data/x": false, "/home/ann/My": false, "/home/ann/My Files": true, "/home": true} {
		if err := checkMounts(table, []string{folder}); (err != nil) != refused {
			t.Errorf("%s: %v", folder, err)
		}
	}
}

func TestADenialUnderAppArmorNamesTheProfile(t *testing.T) {
	limited := kernelSettings(func(name string) string {
		return map[string]string{"kernel.apparmor_restrict_unprivileged_userns": "1"}[name]
	})
	cure := limited.explainDenial(errors.New("permission denied")).Error()
	if !strings.Contains(cure, "userns,") || strings.Contains(cure, "sysctl") {
		t.Errorf("the cure should be a profile, and never to lift the limit: %s", cure)
	}
}
