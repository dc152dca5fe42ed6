package model

import (
	"fmt"
	"sync/atomic"
	"time"
)

// silenceLimit is how long a model may show nothing before the person is told.
const silenceLimit = 20 * time.Second

// silence tells the person of a reply that shows nothing for long.
type silence struct {
	timer *time.Timer
	// lastByte is when the model's server last sent anything, which may be thoughts or a ping. It is nil until then.
	lastByte atomic.Pointer[time.Time]
}

// watchSilence begins to count. patience is how long reins waits for a server that sends nothing.
func watchSilence(patience time.Duration, tell func(string)) *silence {
	s := new(silence)
	s.timer = time.AfterFunc(silenceLimit, func() {
		if last := s.lastByte.Load(); last != nil && time.Since(*last) < silenceLimit*3/4 {
			tell(fmt.Sprintf("the model has been silent for %.0f s, though its server still answers", silenceLimit.Seconds()))
			return
		}
		tell(fmt.Sprintf("the model has been silent for %.0f s; reins waits for up to %.0f s, and then asks again", silenceLimit.Seconds(), patience.Seconds()))
	})
	return s
}

func (s *silence) noteBytes() { s.lastByte.Store(new(time.Now())) }

// noteText begins the count anew.
func (s *silence) noteText() { s.timer.Reset(silenceLimit) }

func (s *silence) stop() { s.timer.Stop() }
