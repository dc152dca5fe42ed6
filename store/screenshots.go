package store

import (
	"context"
	"database/sql"
	"errors"
	"image"
)

// ErrPruned is the answer for a screenshot that was dropped for space.
var ErrPruned = errors.New("this screenshot was pruned to keep the log within screenshots_max_mb")

// Picture is an encoded screenshot.
type Picture struct {
	MIME string
	Data []byte
	Area image.Rectangle // the part of the screen that it shows
	// id is set once stored: an unchanged screen is stored once and named many times.
	id int64
}

func (b *batch) picture(taskID string, p *Picture) *Screenshot {
	if p == nil {
		return nil
	}
	shot := &Screenshot{ID: p.id, X: p.Area.Min.X, Y: p.Area.Min.Y, Width: p.Area.Dx(), Height: p.Area.Dy()}
	if shot.ID == 0 {
		b.makeRoom(int64(len(p.Data)))
		shot.ID = b.exec(`INSERT INTO screenshots (task_id, x, y, width, height, mime, size, data) VALUES (?, ?, ?, ?, ?, ?, ?, ?)`,
			taskID, shot.X, shot.Y, shot.Width, shot.Height, p.MIME, len(p.Data), p.Data)
		b.committed = append(b.committed, func() { p.id = shot.ID })
	}
	return shot
}

// makeRoom prunes the oldest screenshots until size more bytes fit under the cap.
func (b *batch) makeRoom(size int64) {
	s := b.store
	if b.err == nil && s.screenshotBytes < 0 {
		s.screenshotBytes, b.err = first(b.ctx, b.tx, scanValue[int64], `SELECT coalesce(sum(size), 0) FROM screenshots WHERE size > 0`)
	}
	type stored struct{ id, size int64 }
	// A cap that was just lowered is reached over several writes, none of them slow.
	const maxAtOnce = 32
	for n := 0; n < maxAtOnce && b.err == nil && s.screenshotBytes > 0 && s.screenshotBytes+size > s.options.ScreenshotBytes; n++ {
		var oldest stored
		oldest, b.err = first(b.ctx, b.tx, func(rows *sql.Rows, k *stored) error { return rows.Scan(&k.id, &k.size) },
			`SELECT id, size FROM screenshots WHERE size > 0 ORDER BY id LIMIT 1`)
		b.exec(`UPDATE screenshots SET size = 0, data = NULL WHERE id = ?`, oldest.id)
		s.screenshotBytes -= oldest.size
	}
	s.screenshotBytes += size
}

// Screenshot returns a stored picture.
func (s *Store) Screenshot(ctx context.Context, id int64) (Picture, error) {
	return s.TaskScreenshot(ctx, "", id)
}

// TaskScreenshot returns a picture only if it is of that task. An empty taskID stands for any.
func (s *Store) TaskScreenshot(ctx context.Context, taskID string, id int64) (Picture, error) {
	picture, err := first(ctx, &s.reads, func(rows *sql.Rows, p *Picture) error { return rows.Scan(&p.MIME, &p.Data) },
		`SELECT mime, data FROM screenshots WHERE id = ? AND ? IN ('', task_id)`, id, taskID)
	if err == nil && picture.Data == nil {
		err = ErrPruned
	}
	return picture, err
}
