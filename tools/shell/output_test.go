package shell

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"reins/tools/tooltest"
)

func TestLiveOutputHoldsBackAnUnfinishedWord(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		shown := make(chan string, 2)
		out := newOutput(func(text string) { shown <- text })
		for _, part := range []string{"key: hun", "ter2\n"} {
			_, _ = out.Write([]byte(part))
			time.Sleep(2 * streamEvery)
		}
		if first, second := <-shown, <-shown; first != "key: " || second != "hunter2\n" {
			t.Errorf("it showed %q and %q", first, second)
		}
	})
}

func TestLongOutputKeepsItsBeginningAndEnd(t *testing.T) {
	out := newOutput(func(string) {})
	head, tail := strings.Repeat("a", keptPerEnd), strings.Repeat("z", keptPerEnd)
	for _, part := range []string{head, strings.Repeat("m", 100_000), tail} {
		_, _ = out.Write([]byte(part))
	}
	if text := out.end(); text != head+"\n[Cut: 100000 of 132768 bytes are left out here.]\n"+tail {
		t.Errorf("got %d bytes, with %q in the middle", len(text), strings.Trim(text, "az"))
	}
}

func TestAFullScreenProgramIsSeenAcrossWrites(t *testing.T) {
	watch := newScreenWatch()
	_, _ = watch.Write(enterFullScreen[:3])
	_, _ = watch.Write(enterFullScreen[3:])
	if len(watch.changed) == 0 || !<-watch.changed {
		t.Error("its start was missed")
	}
}

func TestCmdIsNotGivenAValueThatItWouldRun(t *testing.T) {
	command := shell{Command: "echo %name%", Env: map[string]string{"Name": "Tom & Jerry"}}
	tooltest.WantError(t, command.checkForCmd(), "as a part of the command")
	command.Command = "greet.exe"
	if err := command.checkForCmd(); err != nil {
		t.Error(err)
	}
}
