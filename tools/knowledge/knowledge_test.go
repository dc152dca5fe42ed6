package knowledge

import (
	"os"
	"strconv"
	"testing"
	"testing/fstest"

	"reins/tools/tooltest"
)

func TestASearchFindsPassagesInVisibleTextFiles(t *testing.T) {
	env := tooltest.NewEnv(t)
	env.Resources.Knowledge = env.Dir
	if err := os.CopyFS(env.Dir, fstest.MapFS{
		"policy.md": {Data: []byte("Refunds take a week.")}, "zh/faq.txt": {Data: []byte("我们接受退款申请")},
		".draft": {Data: []byte("Refunds are off.")}, "scan.bin": {Data: []byte("refund\x00")},
	}); err != nil {
		t.Fatal(err)
	}
	const note = `[1 files were not searched, being unreadable, over 16 MiB or not UTF-8 text, such as ["scan.bin"].]`
	for query, want := range map[string]string{
		`refund" NOT (`: "== policy.md:1\nRefunds take a week.\n\n",
		"退款":            "== zh/faq.txt:1\n我们接受退款申请\n\n",
		"shipping":      "Nothing was found.\n",
	} {
		if got, err := tooltest.Call(t.Context(), env, Tool(), `{"query":`+strconv.Quote(query)+`}`); err != nil || got != want+note {
			t.Errorf("%s gives %q, %v", query, got, err)
		}
	}
}
