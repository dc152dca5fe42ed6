package agent_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"reins/agent"
	"reins/hitl"
	"reins/store"
)

// events returns a task's events of one type.
func (b *bench) events(id string, kind store.EventType) (found []store.Event) {
	synctest.Wait()
	entries, err := b.log.Events(b.t.Context(), id, 0, 1000)
	must(b.t, err)
	for _, entry := range entries {
		var event store.Event
		must(b.t, json.Unmarshal(entry.Data, &event))
		if event.Type == kind {
			found = append(found, event)
		}
	}
	return found
}

// texts joins those of a task's events of one type.
func (b *bench) texts(id string, kind store.EventType) string {
	var texts []string
	for _, event := range b.events(id, kind) {
		texts = append(texts, event.Text)
	}
	return strings.Join(texts, "\n")
}

// stopScreens counts a task's pictures of a stop.
func (b *bench) stopScreens(id string) string {
	synctest.Wait()
	screens, err := b.log.StopScreens(b.t.Context(), id)
	must(b.t, err)
	return fmt.Sprint(len(screens))
}

const slowTyping = `{"text":"abcdef","delay_ms":60000}`

func TestAStopIsPicturedOnlyWhileTheScreenMayBeSeen(t *testing.T) {
	for revoked, want := range map[hitl.Scope]string{hitl.Shell: "1", hitl.Screen: "0"} {
		onBench(t, func(b *bench) {
			id := b.start(b.script("input shell", "type: "+slowTyping))
			time.Sleep(5 * time.Second)
			must(b.t, b.Revoke(b.t.Context(), id, revoked))
			b.StopAll("a test")
			b.ended(id, "stopped/user_stop")
			time.Sleep(time.Second)
			b.equal("pictures after revoking "+string(revoked), b.stopScreens(id), want)
		})
	}
}

func TestARunsEndDoesNotWaitForThePictureOfItsStop(t *testing.T) {
	onBench(t, func(b *bench) {
		id := b.start(b.script("input", "type: "+slowTyping))
		time.Sleep(5 * time.Second)
		thaw := b.desk.Freeze()
		stopped := time.Now()
		b.StopAll("a test")
		time.Sleep(time.Second)
		if took := b.events(id, store.RunFinished)[0].At.Sub(stopped); took >= 50*time.Millisecond {
			b.t.Errorf("the run ended %s after the stop", took)
		}
		thaw()
		time.Sleep(time.Second)
		b.equal("pictures, once the desktop answers", b.stopScreens(id), "1")
	})
}

func TestAStopNamesWhatAModelHadPlannedButNotWhatItWouldHaveTyped(t *testing.T) {
	onBench(t, func(b *bench) {
		b.model.will(does(`batch {"steps":[{"type":`+slowTyping+`},{"key":{"keys":"tab"}},{"type":{"text":"hunter2"}}]}`,
			`key {"keys":"shift+x"}`, `batch {"steps":[{"click":{"x":9,"y":9}},{"key":{"keys":"ctrl+s"}}]}`))
		id := b.start(agent.Request{Goal: "Log in", Allow: []string{"input"}})
		time.Sleep(5 * time.Second)
		b.StopAll("a test")
		b.ended(id, "stopped/user_stop")
		b.equal("not sent", b.texts(id, store.NotSent), "Press Tab\nType \"…\"\nPress …\nClick at 9,9\nPress Ctrl+S")
	})
}

func TestAStopNamesTheRestOfAScript(t *testing.T) {
	onBench(t, func(b *bench) {
		id := b.start(b.script("input", "type: "+slowTyping, "type: {text: more}", "type: {text: hunter2, secret: true}"))
		time.Sleep(5 * time.Second)
		b.StopAll("a test")
		b.ended(id, "stopped/user_stop")
		b.equal("not sent", b.texts(id, store.NotSent), "Type \"more\"\nType \"[secret]\"")
	})
}
