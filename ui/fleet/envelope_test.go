package fleet

import (
	"crypto/rand"
	"encoding/json"
	"os"
	"strings"
	"testing"

	"reins/store/config"
)

func newKeyPair(t *testing.T) (keyPair, config.Home) {
	t.Helper()
	home := config.Home(t.TempDir())
	keys, err := loadKeyPair(home)
	if err != nil {
		t.Fatal(err)
	}
	return keys, home
}

func TestAnEnvelopeOpensOnlyForItsReadersAndItsPurpose(t *testing.T) {
	ann, home := newKeyPair(t)
	bo, _ := newKeyPair(t)
	sealed, err := seal(newSealer("one", map[string]publicKey{"ann": ann.public, "keyless": nil}), "hunter2")
	if err != nil || len(sealed.Keys) != 1 {
		t.Fatalf("sealed as %v: %v", sealed, err)
	}
	restarted, err := loadKeyPair(home)
	if err != nil {
		t.Fatal(err)
	}
	if got, err := unseal[string](sealed.Data, sealed.Keys["ann"], "one", restarted); got != "hunter2" {
		t.Errorf("its reader got %q: %v", got, err)
	}
	for name, try := range map[string]struct {
		wrapped []byte
		purpose string
		keys    keyPair
	}{
		"another member":  {sealed.Keys["ann"], "one", bo},
		"another purpose": {sealed.Keys["ann"], "two", ann},
		"no key":          {nil, "one", ann},
		"a cut key":       {sealed.Keys["ann"][:20], "one", ann},
	} {
		if got, err := unseal[string](sealed.Data, try.wrapped, try.purpose, try.keys); err == nil {
			t.Errorf("%s opened it: %q", name, got)
		}
	}
}

func TestAReportOpensOnlyWithItsReadersPresentKey(t *testing.T) {
	old, _ := newKeyPair(t)
	present, _ := newKeyPair(t)
	a := &assignment{job: job{Sealed: &envelope{}}, readers: map[string]publicKey{"ann": old.public}}
	first, second := a.sealText(taskText{Step: "first"}).Sealed, a.sealText(taskText{Step: "second"}).Sealed
	a.noteReader("ann", present.public)
	third := a.sealText(taskText{Step: "third"}).Sealed
	for _, try := range []struct {
		data, key *envelope
		own       keyPair
		want      string
	}{{first, first, old, "first"}, {second, second, old, "second"}, {third, third, present, "third"}, {third, second, old, ""}} {
		if got, err := unseal[taskText](try.data.Data, try.key.Keys["ann"], a.textPurpose(), try.own); got.Step != try.want {
			t.Errorf("got %q, want %q: %v", got.Step, try.want, err)
		}
	}
}

// A picture is the worst case, as it is compressed already.
func TestSealingLeavesATaskAboutAsLarge(t *testing.T) {
	picture := make([]byte, 600<<10)
	_, _ = rand.Read(picture)
	sealed, err := seal(newSealer("one", nil), picture)
	if err != nil {
		t.Fatal(err)
	}
	before, _ := json.Marshal(picture)
	after, _ := json.Marshal(sealed)
	if len(after) > len(before)*102/100 {
		t.Errorf("%d bytes became %d", len(before), len(after))
	}
}

func TestADamagedKeyIsNamed(t *testing.T) {
	_, home := newKeyPair(t)
	if err := os.WriteFile(home.Path(keyFile), []byte("short"), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := loadKeyPair(home); err == nil || !strings.Contains(err.Error(), keyFile+" is damaged") {
		t.Errorf("got %v", err)
	}
}
