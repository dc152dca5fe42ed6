package model

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestSilenceIsToldWithinHalfAMinute(t *testing.T) {
	for name, c := range map[string]struct {
		eachSecond func(*silence)
		want       string
	}{
		"nothing": {func(*silence) {}, "the model has been silent for 20 s; reins waits for up to 120 s, and then asks again"},
		"pings":   {(*silence).noteBytes, "the model has been silent for 20 s, though its server still answers"},
		"text":    {(*silence).noteText, ""},
	} {
		synctest.Test(t, func(t *testing.T) {
			told := make(chan string, 30)
			watch := watchSilence(2*time.Minute, func(text string) { told <- text })
			for range 29 {
				time.Sleep(time.Second)
				c.eachSecond(watch)
			}
			watch.stop()
			var all []string
			for len(told) > 0 {
				all = append(all, <-told)
			}
			if got := strings.Join(all, "|"); got != c.want {
				t.Errorf("with %s, the person is told %q", name, got)
			}
		})
	}
}
