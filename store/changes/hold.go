package changes

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

const (
	// keepByName ends the reason for a change that is left only out of caution.
	keepByName = "; keep this path on its own to apply it anyway"
	notNamed   = "its present content would be lost; name this path too to apply it"
)

// holding works out which of the chosen items a keep must leave: the conflicts, and all that may depend on one.
type holding struct {
	selection
	// reasons says why each item is left.
	reasons map[*item]string
	// dependents has, for each item, those that cannot be kept without it.
	dependents map[*item][]*item
	// fresh has the items that are left, and that have not yet been searched for the content of others.
	fresh []*item
}

// leftAlone returns the reason for each chosen item that must go on waiting.
func (s selection) leftAlone() map[*item]string {
	h := &holding{selection: s, reasons: map[*item]string{}, dependents: map[*item][]*item{}}
	for _, i := range s.items {
		for _, needed := range s.needs[i] {
			h.dependents[needed] = append(h.dependents[needed], i)
		}
		// A copy of a file that the person has changed would be out of date.
		if i.movedTo != nil {
			h.dependents[i] = append(h.dependents[i], i.movedTo)
		}
	}
	for _, i := range s.items {
		switch {
		case i.conflict() != "":
			h.leave(i, i.conflict())
		case !s.asked[i] && i.dropsContent():
			h.leave(i, notNamed)
		case i.base.Orphaned && i.movedFrom == nil && !s.named[asInJSON(i.fullPath())]:
			h.leave(i, "it may have been moved from a path that was deleted outside the task"+keepByName)
		}
	}
	for len(h.fresh) > 0 {
		left := h.fresh
		h.fresh = nil
		h.leavePossibleSources(left)
		h.leavePossibleTargets(left)
	}
	return h.reasons
}

func (h *holding) leave(first *item, reason string) {
	if !h.isDue(first) {
		return
	}
	h.reasons[first] = reason
	for queue := []*item{first}; len(queue) > 0; queue = queue[1:] {
		h.fresh = append(h.fresh, queue[0])
		for _, i := range h.dependents[queue[0]] {
			if h.isDue(i) {
				h.reasons[i] = cmp.Or(i.conflict(), "it depends on "+first.fullPath()+", which is left alone")
				queue = append(queue, i)
			}
		}
	}
}

func (h *holding) isDue(i *item) bool { return h.chosen[i] && h.reasons[i] == "" }

// dropsContent reports whether keeping an item deletes or overwrites a file that is not known to have moved.
func (i *item) dropsContent() bool {
	return i.real.isFile() && i.movedTo == nil && !i.hasSameContent()
}

// dropsWholeFile is false for an edit, and true also of a link.
func (i *item) dropsWholeFile() bool {
	if i.real.isLink() {
		return !i.draft.Exists
	}
	return i.dropsContent() && (!i.draft.isFile() || i.movedFrom != nil || i.base.Arrived)
}

// leavePossibleSources leaves the files whose content may have gone, in another form, into one that is left.
// A new file, or one that is not text, may have been made of any deleted file. In an edited text, the new lines tell.
func (h *holding) leavePossibleSources(left []*item) {
	var opaque *item
	gainedBy := map[string]*item{}
	for _, i := range left {
		if !i.draft.isFile() && !i.draft.isLink() || i.movedFrom != nil || i.hasSameContent() {
			continue
		}
		_, gained, isText := i.changedLines()
		if !isText || i.base.Arrived || !i.base.Entry.isFile() && !i.base.Disturbed {
			opaque = cmp.Or(opaque, i)
		}
		for _, line := range gained {
			gainedBy[line] = i
		}
	}
	gained := slices.Sorted(maps.Keys(gainedBy))
	for _, i := range h.items {
		var holder *item
		switch {
		case !h.isDue(i):
		case opaque != nil && i.dropsWholeFile():
			holder = opaque
		case len(gained) > 0 && i.dropsContent():
			holder = gainedBy[i.lostLineAmong(gained)]
		}
		if holder != nil {
			h.leave(i, "its content may have gone into "+holder.fullPath()+", which is left alone"+keepByName)
		}
	}
}

// leavePossibleTargets leaves the files that may be the new form of one that stays at its old path.
func (h *holding) leavePossibleTargets(left []*item) {
	at := slices.IndexFunc(left, func(i *item) bool {
		return i.base.Entry.isFile() && i.movedTo == nil && (!i.draft.isFile() || i.movedFrom != nil || i.base.Arrived)
	})
	if at < 0 {
		return
	}
	for _, i := range h.items {
		if h.isDue(i) && i.isFromUnknownPath() {
			h.leave(i, "it may have been moved from "+left[at].fullPath()+", which is left alone"+keepByName)
		}
	}
}

// lostLineAmong returns one of the sorted lines that keeping the item would take out of the real file, or "".
func (i *item) lostLineAmong(sorted []string) string {
	lost, _, _ := i.changedLines()
	for _, line := range lost {
		// A last line that has no line break may have been continued.
		at, _ := slices.BinarySearch(sorted, line)
		if at < len(sorted) && strings.HasPrefix(sorted[at], line) {
			return sorted[at]
		}
	}
	return ""
}

// changedLines returns the lines that only the real file has, those that only the draft has, and whether the draft is text.
func (i *item) changedLines() (lost, gained []string, isText bool) {
	before, _ := readText(i.layer.real, i.path, i.real)
	after, problem := readText(i.layer.upper, i.path, i.draft)
	return linesOnlyIn(before, after), linesOnlyIn(after, before), problem == ""
}

func linesOnlyIn(text, other string) (only []string) {
	shared := map[string]bool{}
	for line := range strings.Lines(other) {
		shared[line] = true
	}
	for line := range strings.Lines(text) {
		if !shared[line] && strings.TrimSpace(line) != "" {
			only = append(only, line)
		}
	}
	return only
}
