package fleet

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestASlowAndLargeAnswerComesInParts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		answers, want := &longAnswers{byName: map[string]*longAnswer{}}, strings.Repeat("0123456789", 25)
		name, err := answers.begin("ann", func() answer {
			time.Sleep(5*partWait - time.Millisecond)
			return answer{Worker: want}
		})
		if err != nil {
			t.Fatal(err)
		}
		if _, err := answers.next(name, "cy", 100); err == nil {
			t.Error("another member got a part")
		}
		var encoded []byte
		first, asked := name, 0
		for ; name != ""; asked++ {
			told, err := answers.next(name, "ann", 100)
			if err != nil {
				t.Fatal(err)
			}
			encoded, name = append(encoded, told.Part...), told.More
		}
		if got, err := decodeAnswer(encoded); err != nil || got.Worker != want || asked != 4+3 {
			t.Errorf("after %d orders got %v, %v", asked, got, err)
		}
		if _, err := answers.next(first, "ann", 100); err == nil {
			t.Error("the answer is still kept")
		}
		time.Sleep(answerKeptFor)
	})
}
