package store

import "testing"

func TestASecretIsHiddenInTextAndNotInForm(t *testing.T) {
	hide := func(text string) string { return Hide(text, []string{"run", `a"<b`}) }
	const data = `{"run":1,"status":"running","text":"rerun a\"\u003cb","summary":"Type \"a\\\"<b\"","list":["run"]}`
	const want = `{"run":1,"status":"running","text":"re[secret] [secret]","summary":"Type \"[secret]\"","list":["[secret]"]}`
	if got := string(ChangeText([]byte(data), hide)); got != want {
		t.Error(got)
	}
}
