package changes

import (
	"cmp"
	"slices"
	"sync"
)

// A group's copies are all open, and all take up room, at the same time.
const (
	maxGroupMoves = 64
	maxGroupBytes = 64 << 20
)

// inGroups takes steps in their order, but has a group of them share one wait for the disk. stage makes the copies
// that a step needs, and changes no file of the person's. finish does that, once the group's copies are on the disk.
func (a *applier) inGroups(moves []*move, stage, finish func(*move) error) {
	for len(moves) > 0 {
		group := moves[:groupLength(moves)]
		moves = moves[len(group):]
		for _, m := range group {
			m.attempt(stage)
		}
		allAtOnce(group, func(m *move) bool { return len(m.unsynced) > 0 }, func(m *move) { m.err = cmp.Or(m.err, m.sync()) })
		for _, m := range group {
			m.attempt(finish)
			a.conclude(m)
		}
	}
}

func groupLength(moves []*move) (length int) {
	for bytes := int64(0); length < min(len(moves), maxGroupMoves) && bytes < maxGroupBytes; length++ {
		bytes += moves[length].From.Size + moves[length].To.Size
	}
	return length
}

// allAtOnce has the moves that need it wait for the disk together, so that the file system can serve them with one commit.
func allAtOnce(moves []*move, needs func(*move) bool, wait func(*move)) {
	for group := range slices.Chunk(moves, maxGroupMoves) {
		var waiting sync.WaitGroup
		for _, m := range group {
			if needs(m) {
				waiting.Go(func() { wait(m) })
			}
		}
		waiting.Wait()
	}
}

// sync waits until a move's copies are on the disk, and closes them.
func (m *move) sync() (err error) {
	for _, file := range m.unsynced {
		err = cmp.Or(err, file.Sync(), file.Close())
	}
	m.unsynced = nil
	return err
}
