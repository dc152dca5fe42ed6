package fleetinfo

import (
	"os"
	"testing"

	"reins/store/config"
)

func TestAStopWithNoDaemonIsKeptOnlyIfJobsWereSent(t *testing.T) {
	for _, sent := range []bool{false, true} {
		home := config.Home(t.TempDir())
		if sent {
			if err := os.WriteFile(home.Path("fleet-sent"), nil, 0o600); err != nil {
				t.Fatal(err)
			}
		}
		if live, err := StopAtNextStart(home); live != sent || err != nil {
			t.Errorf("sent is %t, and live is %t: %v", sent, live, err)
		}
		for _, name := range []string{"fleet-stopping", "fleet-suspended"} {
			if _, err := os.Stat(home.Path(name)); (err == nil) != sent {
				t.Errorf("sent is %t, and %s gives %v", sent, name, err)
			}
		}
	}
}
