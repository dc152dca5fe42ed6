package seat

import (
	"context"
	"image"
	"time"

	"reins/tools/desktop"
	"reins/tools/picture"
)

// lastPicture saves a capture that would only be hashed.
type lastPicture struct {
	hash    uint64
	at      time.Time
	picture *picture.Picture
}

// Picture returns an area of the screen at the given size. For an unchanged
// screen it returns the same pointer as before.
func (s *Session) Picture(ctx context.Context, area image.Rectangle, size image.Point) (*picture.Picture, error) {
	// An interrupted action's ring may still be on its way out.
	if err := s.seat.gate.Settle(ctx); err != nil {
		return nil, err
	}
	var last lastPicture
	err := s.desk.Capture(area, func(frame desktop.Frame) { last.picture, last.hash = s.encoder.Encode(frame, size) })
	if err != nil {
		return nil, err
	}
	last.at = time.Now()
	s.update(func() { s.last = last })
	return last.picture, nil
}

// Fingerprint is a hash of the settled screen. It is that of the last picture,
// if that was of the whole screen and the run has done nothing since.
func (s *Session) Fingerprint(ctx context.Context) (hash uint64, err error) {
	var last lastPicture
	var actedAt time.Time
	s.update(func() { last, actedAt = s.last, s.lastAction.at })
	if last.picture != nil && last.picture.Area == s.desk.Bounds() && last.at.After(actedAt) && time.Since(last.at) < quietFor {
		return last.hash, nil
	}
	if err := s.Quiet(ctx); err != nil {
		return 0, err
	}
	err = s.desk.Capture(s.desk.Bounds(), func(frame desktop.Frame) { hash = picture.Fingerprint(frame) })
	return hash, err
}
