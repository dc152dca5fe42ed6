package desktops

import (
	"testing"

	"reins/control"
)

func TestWhichKeptDesktopMakesRoom(t *testing.T) {
	queue, left := control.NewQueue(4), make(chan struct{})
	close(left)
	connected := &keptDesk{ticket: queue.Join(), clientLeft: make(chan struct{})}
	asking := &keptDesk{ticket: queue.Join(), key: "asking"}
	abandoned := &keptDesk{ticket: queue.Join(), clientLeft: left}
	kept := keptDesks{list: []*keptDesk{connected, asking, abandoned}}
	allKept := []*control.Ticket{connected.ticket, asking.ticket, abandoned.ticket}

	if kept.beginEviction(allKept) != abandoned {
		t.Error("the desktop of a client that has left should go first")
	}
	kept.release(abandoned.ticket, unsaved)
	if kept.beginEviction(append([]*control.Ticket{queue.Join()}, allKept...)) != nil {
		t.Error("a waiting task's desktop was picked, though a run will make room by ending")
	}
	if kept.beginEviction(allKept) != asking {
		t.Error("a waiting task's desktop should go if nothing else can")
	}
	if kept.reserve("asking") != nil {
		t.Error("a desktop was handed back while its windows were being closed")
	}
	if kept.beginEviction(allKept) != nil {
		t.Error("a connected client's desktop, or one with unsaved work, was picked")
	}
}
