package condition_test

import (
	"image"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"reins/tools/condition"
	"reins/tools/desktop"
	"reins/tools/textfile"
	"reins/tools/tooltest"
)

func TestAQuestionCountsAWindowThatIsAboutToOpen(t *testing.T) {
	for _, gone := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			desk, env := tooltest.NewDesktop(t)
			ctx, tip := tooltest.RunContext(t), condition.Condition{Window: "Tip", Gone: gone}
			if holds, err := tip.Ask(ctx, env, 2*time.Second); err != nil || holds != gone {
				t.Errorf("with gone %t and no window: %t, %v", gone, holds, err)
			}
			time.AfterFunc(1500*time.Millisecond, func() { desk.Open(desktop.Window{Title: "Tip", Bounds: image.Rect(10, 10, 200, 100)}) })
			if holds, err := tip.Ask(ctx, env, 2*time.Second); err != nil || holds == gone {
				t.Errorf("with gone %t and a late window: %t, %v", gone, holds, err)
			}
		})
	}
}

func TestAQuestionThatCannotBeAnsweredIsNotANo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		desk, env := tooltest.NewDesktop(t)
		desk.Open(desktop.Window{Title: "Mute", Bounds: image.Rect(10, 10, 200, 100)})
		_, err := condition.Condition{Name: "Save", Window: "Mute"}.Ask(tooltest.RunContext(t), env, time.Second)
		tooltest.WantError(t, err, "it cannot be told whether")
	})
}

func TestAQuestionWaitsForAFileThatIsBeingWritten(t *testing.T) {
	env := tooltest.NewEnv(t)
	fresh := condition.Condition{Content: textfile.Content{File: "new.txt"}}
	err := os.WriteFile(filepath.Join(env.Dir, fresh.File), nil, 0o600)
	if err == nil {
		env.Scopes, err = fresh.Scopes(env)
	}
	if err != nil {
		t.Fatal(err)
	}
	if holds, err := fresh.Ask(tooltest.RunContext(t), env, 0); !holds {
		t.Errorf("it was taken for missing: %v", err)
	}
}
