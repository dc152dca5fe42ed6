package script

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"reins/tools/builtin"
	"reins/tools/tooltest"
)

func mustParse(t *testing.T, text string) Script {
	t.Helper()
	s, err := Parse([]byte(text), builtin.All())
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestACheckLooksForTheProgramsToLaunch(t *testing.T) {
	folder := t.TempDir()
	t.Setenv("PATH", folder)
	if err := os.WriteFile(filepath.Join(folder, "ledger"), nil, 0o700); err != nil {
		t.Fatal(err)
	}
	here := Options{Tools: builtin.All(), Environ: []string{}, Later: []string{"program"}}
	for steps, fault := range map[string]string{
		"- launch: {command: ledger}":                                    "",
		"- launch: {command: " + folder + "/ledger}":                     "",
		`- launch: {command: "{{program}}"}`:                             "",
		"- shell: {command: make}\n- launch: {command: /no/such/ledger}": "",
		"- launch: {command: ledgre-xq}":                                 `line 3 (step 1): launch: there is no program or application "ledgre-xq"`,
		`- launch: {command: ledgre-xq, args: ["{{program}}"]}`:          `no program or application "ledgre-xq"`,
		"- launch: {command: /no/such/ledger}":                           `there is no program "/no/such/ledger"`,
	} {
		s := mustParse(t, "params: {program: }\nsteps:\n"+steps)
		if _, err := Inspect(s, here); fault != "" {
			tooltest.WantError(t, err, fault)
		} else if err != nil {
			t.Errorf("%s: %v", steps, err)
		}
		if _, err := Inspect(s, Options{Tools: here.Tools, Later: here.Later}); err != nil {
			t.Errorf("%s, for another machine: %v", steps, err)
		}
	}
}

//nolint:misspell // the typos are what is tested
func TestATypoInAKeptNameIsBlamedOnTheScript(t *testing.T) {
	s := mustParse(t, "- type: {text: \"{{city}}\"}\n- clipboard: {as: refrence}\n- output: {code: \"{{reference}}\"}")
	for table, fault := range map[string]string{
		"city\nRome\n":               `the script has {{reference}}, but its line 2 (step 2) has "as: refrence"`,
		`[{"city": "Rome"}]`:         `the script has {{reference}}, but its line 2 (step 2) has "as: refrence"`,
		"city,referense\nRome,7\n":   `has no column "reference": the nearest is "referense"`,
		"city,reference\nRome,R17\n": "",
	} {
		file := filepath.Join(t.TempDir(), "rows.csv")
		if err := os.WriteFile(file, []byte(table), 0o600); err != nil {
			t.Fatal(err)
		}
		_, err := RowFormat{}.Read(file, s.Columns(nil))
		if (err == nil) != (fault == "") || err != nil && (!strings.Contains(err.Error(), fault) || strings.HasPrefix(fault, "the script") && strings.Contains(err.Error(), "rows.csv")) {
			t.Errorf("%q: got %v, want %q", table, err, fault)
		}
	}
}
