package seat

import (
	"context"
	"hash/maphash"
	"image"
	"time"

	"reins/tools/desktop"
	"reins/tools/picture"
)

var frameSeed = maphash.MakeSeed()

// lastPicture saves encoding, and storing, a screen that has not changed.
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
	s.update(func() { last = s.last })
	err := s.desk.Capture(area, func(frame desktop.Frame) {
		hash := maphash.Bytes(frameSeed, frame.Pix)
		if last.picture == nil || last.hash != hash || last.picture.Area != area || last.picture.Size != size {
			last = lastPicture{hash: hash, picture: picture.Encode(frame, size)}
		}
	})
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
	var stirredAt time.Time
	s.update(func() { last, stirredAt = s.last, s.stir.at })
	if last.picture != nil && last.picture.Area == s.desk.Bounds() && last.at.After(stirredAt) && time.Since(last.at) < quietFor {
		return last.hash, nil
	}
	if err := s.Quiet(ctx); err != nil {
		return 0, err
	}
	err = s.desk.Capture(s.desk.Bounds(), func(frame desktop.Frame) { hash = maphash.Bytes(frameSeed, frame.Pix) })
	return hash, err
}
