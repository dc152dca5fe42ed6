//go:build !linux

package intake

// FollowThrough is Follow, as only Linux shows what an input method is doing.
func FollowThrough(pid, _ int) App { return Follow(pid) }
