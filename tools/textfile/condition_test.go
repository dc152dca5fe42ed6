package textfile

import (
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"reins/tools/tooltest"
)

func TestAFileCountsAsWrittenOnceItIsLeftAlone(t *testing.T) {
	env, written := tooltest.NewEnv(t), Content{File: "report.pdf"}
	path := filepath.Join(env.Dir, written.File)
	env.Scopes, _ = written.Scopes(env)
	tooltest.WantError(t, written.Unmet(env, time.Time{}), "report.pdf: ")
	if err := os.WriteFile(path, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	synctest.Test(t, func(t *testing.T) {
		for age, isMet := range map[time.Duration]bool{0: false, time.Second: true, -time.Hour: true} {
			if err := os.Chtimes(path, time.Time{}, time.Now().Add(-age)); err != nil {
				t.Fatal(err)
			}
			if err := written.Unmet(env, time.Time{}); (err == nil) != isMet {
				t.Errorf("a file that was written %s ago gives %v", age, err)
			}
		}
	})
}
