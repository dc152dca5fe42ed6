//go:build linux

package x11

import (
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestADisplayNameIsSplitOrRefused(t *testing.T) {
	for display, want := range map[string]string{
		":0": `"" 0 0`, ":12.1": `"" 12 1`, "unix:3": `"" 3 0`, "localhost:10.0": `"localhost" 10 0`,
		"": "refused", "0": "refused", ":": "refused", ":-1": "refused", ":0.x": "refused",
	} {
		host, number, screen, err := Address{Display: display}.split()
		got := fmt.Sprintf("%q %d %d", host, number, screen)
		if err != nil {
			got = "refused"
		}
		if got != want {
			t.Errorf("DISPLAY=%s gave %s, want %s", display, got, want)
		}
	}
}

func localEntry(host, display, secret string) []byte {
	entry := binary.BigEndian.AppendUint16(nil, familyLocal)
	for _, field := range []string{host, display, cookieProtocol, secret} {
		entry = append(binary.BigEndian.AppendUint16(entry, uint16(len(field))), field...)
	}
	return entry
}

func TestTheCookieIsThatOfThisHostAndDisplay(t *testing.T) {
	thisHost, err := os.Hostname()
	if err != nil {
		t.Fatal(err)
	}
	current, renamed := localEntry(thisHost, "1", "current"), localEntry("old-"+thisHost, "1", "renamed")
	for name, c := range map[string]struct {
		file         []byte
		server, want string
	}{
		"the best of several":     {file: slices.Concat(localEntry(thisHost, "0", "other"), renamed, current), want: "current"},
		"a renamed machine":       {file: renamed, want: "renamed"},
		"any display":             {file: AuthorityFile([]byte("wild")), want: "wild"},
		"a server on the network": {file: slices.Concat(renamed, current), server: "elsewhere"},
		"a truncated file":        {file: current[:len(current)-1]},
	} {
		address := Address{Authority: filepath.Join(t.TempDir(), "Xauthority")}
		if err := os.WriteFile(address.Authority, c.file, 0o600); err != nil {
			t.Fatal(err)
		}
		if got := string(address.cookie(c.server, 1)); got != c.want {
			t.Errorf("%s: the cookie is %q, want %q", name, got, c.want)
		}
	}
}
