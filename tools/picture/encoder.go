package picture

import (
	"hash/maphash"
	"image"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"reins/tools/desktop"
)

const (
	// stripRows is how many of a frame's rows share a hash.
	stripRows = 8
	// bandRows is how many of a picture's rows are encoded as one piece.
	bandRows = 3 * blockSize
	// largestPNG is where a screen is so like a photograph that JPEG is many times smaller.
	largestPNG = 600 << 10
)

// Encoder makes pictures of one screen, and redoes only the bands that have
// changed since the last. Its zero value is ready.
type Encoder struct {
	mu            sync.Mutex
	last          *Picture
	strips        []uint64
	columns, rows []span
	bands         []band
}

// band keeps what has been made of some rows. A form that is nil is out of date.
type band struct {
	rgb      []byte
	detail   int
	deflated []byte
	checksum uint32
	jpeg     []byte
}

// Encode scales a frame to size, and encodes it.
func Encode(frame desktop.Frame, size image.Point) *Picture {
	return new(Encoder).Encode(frame, size)
}

// Encode returns the same pointer as before for an unchanged frame.
func (e *Encoder) Encode(frame desktop.Frame, size image.Point) *Picture {
	e.mu.Lock()
	defer e.mu.Unlock()
	strips := hashStrips(frame)
	if e.last == nil || e.last.Area != frame.Area || e.last.Size != size {
		e.columns, e.rows = spans(frame.Area.Dx(), size.X), spans(frame.Area.Dy(), size.Y)
		e.bands = make([]band, (size.Y+bandRows-1)/bandRows)
	} else if slices.Equal(strips, e.strips) {
		return e.last
	}
	inParallel(len(e.bands), func(i int) {
		b, rows := &e.bands[i], e.rows[i*bandRows:min((i+1)*bandRows, size.Y)]
		from, to := rows[0].first/stripRows, rows[len(rows)-1].last()/stripRows+1
		if b.rgb == nil {
			b.rgb = make([]byte, 3*size.X*len(rows))
		} else if slices.Equal(strips[from:to], e.strips[from:to]) {
			return
		}
		scale(b.rgb, frame, e.columns, rows)
		*b = band{rgb: b.rgb, detail: detailOf(b.rgb)}
	})
	p := &Picture{MIME: "image/png", Size: size, Area: frame.Area}
	detail := 0
	for _, b := range e.bands {
		detail += b.detail
	}
	// Where few pixels repeat the one before, a try at PNG is doomed.
	if detail <= largestPNG {
		p.Data = encodePNG(e.bands, size)
	}
	if p.Data == nil || len(p.Data) > largestPNG {
		p.MIME, p.Data = "image/jpeg", encodeJPEG(e.bands, size)
	}
	e.last, e.strips = p, strips
	return p
}

// detailOf estimates how many pixels differ from the one before.
func detailOf(rgb []byte) (changes int) {
	const sampled = 101
	for i := 0; i+6 <= len(rgb); i += 3 * sampled {
		if [3]byte(rgb[i:]) != [3]byte(rgb[i+3:]) {
			changes += sampled
		}
	}
	return changes
}

var hashSeed = maphash.MakeSeed()

func hashStrips(frame desktop.Frame) []uint64 {
	strips := slices.Collect(slices.Chunk(frame.Pix, 4*frame.Area.Dx()*stripRows))
	hashes := make([]uint64, len(strips))
	inParallel(len(strips), func(i int) { hashes[i] = maphash.Bytes(hashSeed, strips[i]) })
	return hashes
}

// inParallel does jobs 0 to count-1, on every core.
func inParallel(count int, do func(job int)) {
	var taken atomic.Int64
	var wg sync.WaitGroup
	for range min(count, runtime.GOMAXPROCS(0)) {
		wg.Go(func() {
			for job := int(taken.Add(1)); job <= count; job = int(taken.Add(1)) {
				do(job - 1)
				runtime.Gosched() // a stop must not wait for a core
			}
		})
	}
	wg.Wait()
}
