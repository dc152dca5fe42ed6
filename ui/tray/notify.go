package tray

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/godbus/dbus/v5"

	"reins/agent"
	"reins/hitl"
	"reins/tools"
	"reins/tools/desktops"
	"reins/ui/session"
)

const notifications = "org.freedesktop.Notifications"

// notifier tells the person of requests and endings, and takes their answers.
type notifier struct {
	Options
	service dbus.BusObject

	// unanswered wakes the tray when a request must be shown again.
	unanswered chan struct{}

	mu    sync.Mutex
	shown map[uint32]subject // by notification ID
	// lastShift is when one of ours last came, went or was clicked. The others then
	// shift, and another request's button may have come under the pointer.
	lastShift time.Time
	// refused are the approvals whose notification was clicked, and so closed, to no effect.
	refused []string

	// Only update uses the rest.
	asked      map[string]uint32 // the notification of each pending approval
	lastEnding uint32
}

// subject is what a notification is about.
type subject struct {
	taskID     string
	approvalID string // empty unless it asks
	// answers are the buttons that it has.
	answers []hitl.Decision
}

func newNotifier(ctx context.Context, o Options) *notifier {
	n := &notifier{Options: o, unanswered: make(chan struct{}, 1), shown: map[uint32]subject{}, asked: map[string]uint32{}}
	if o.Bus == nil {
		return n
	}
	n.service = o.Bus.Object(notifications, "/org/freedesktop/Notifications")
	signals := session.Signals(ctx, o.Bus, []dbus.MatchOption{dbus.WithMatchSender(notifications), dbus.WithMatchInterface(notifications)})
	go func() {
		for signal := range signals {
			if len(signal.Body) == 2 && strings.HasPrefix(signal.Name, notifications+".") {
				id, _ := signal.Body[0].(uint32)
				action, _ := signal.Body[1].(string)
				n.handle(ctx, id, action, signal.Name == notifications+".NotificationClosed")
			}
		}
	}()
	return n
}

func (n *notifier) handle(ctx context.Context, id uint32, action string, closed bool) {
	if action == "" && !closed {
		return
	}
	about, ours, readable := n.recordInteraction(id, closed)
	switch decision := hitl.Decision(action); {
	case !ours || closed:
	case action == "default" && readable:
		go n.Open(about.taskID)
	case readable && slices.Contains(about.answers, decision) && (decision == hitl.Deny || n.checkClickIsHuman(ctx)):
		_ = n.Runner.Answer(about.approvalID, decision) // it may have been answered elsewhere
	default:
		n.askAgain(about.approvalID)
	}
}

// recordInteraction notes that a notification was clicked or closed. readable says that ours had not moved for long enough to be read.
func (n *notifier) recordInteraction(id uint32, closed bool) (about subject, ours, readable bool) {
	// Not in the lock, which is held while the next notification is sent.
	now := time.Now()
	n.mu.Lock()
	defer n.mu.Unlock()
	about, ours = n.shown[id]
	readable = now.Sub(n.lastShift) >= hitl.TimeToSee
	if ours {
		n.lastShift = time.Now()
	}
	if closed {
		delete(n.shown, id)
	}
	return about, ours, readable
}

func (n *notifier) askAgain(approvalID string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.refused = append(n.refused, approvalID)
	select {
	case n.unanswered <- struct{}{}:
	default:
	}
}

func (n *notifier) takeRefused() []string {
	n.mu.Lock()
	defer n.mu.Unlock()
	refused := n.refused
	n.refused = nil
	return refused
}

// checkClickIsHuman reports whether a click can be trusted, and says so if it cannot.
func (n *notifier) checkClickIsHuman(ctx context.Context) bool {
	if !n.JustPressed() {
		return true
	}
	n.send(ctx, subject{}, "Not done", desktops.NotByPerson)
	return false
}

// update shows what is new, and withdraws the requests that are no longer pending.
func (n *notifier) update(ctx context.Context) {
	pending, refused := n.Runner.Approvals(), n.takeRefused()
	for approvalID, id := range n.asked {
		if slices.Contains(refused, approvalID) || !slices.ContainsFunc(pending, func(r hitl.Request) bool { return r.ID == approvalID }) {
			session.Call(ctx, n.service, notifications+".CloseNotification", id)
			delete(n.asked, approvalID)
		}
	}
	for _, request := range pending {
		if _, known := n.asked[request.ID]; !known {
			n.asked[request.ID] = n.ask(ctx, request)
		}
	}
	// While a task works the person's desktop, a notification could cover what it is about to click.
	var ended []agent.Ended
	working := slices.ContainsFunc(n.Runner.Overview(), agent.Live.WorksMainDesktop)
	if !working {
		ended = n.Runner.TakeEnded()
	}
	if n.lastEnding != 0 && (working || len(ended) > 0) {
		session.Call(ctx, n.service, notifications+".CloseNotification", n.lastEnding)
		n.lastEnding = 0
	}
	if len(ended) > 0 {
		last := ended[len(ended)-1]
		n.lastEnding = n.send(ctx, subject{taskID: last.TaskID}, endingTitle(ended), tools.Readable(strings.TrimSpace(last.Title+"\n"+last.Detail)))
	}
}

func endingTitle(ended []agent.Ended) string {
	status := ended[0].Status
	if slices.ContainsFunc(ended, func(e agent.Ended) bool { return e.Status != status }) {
		status = "ended"
	}
	words := strings.Replace(string(status), "needs_input", "waiting for an answer", 1)
	if len(ended) == 1 {
		return "Task " + words
	}
	return fmt.Sprintf("%d tasks %s", len(ended), words)
}

func (n *notifier) ask(ctx context.Context, request hitl.Request) uint32 {
	q := questionFor(request, slices.Contains(n.capabilities(ctx), "body"))
	return n.send(ctx, subject{request.TaskID, request.ID, q.answers}, q.title, q.body)
}

// capabilities is empty if the desktop shows no notifications.
func (n *notifier) capabilities(ctx context.Context) (can []string) {
	ctx, cancel := context.WithTimeout(ctx, 2*session.CallLimit)
	defer cancel()
	if n.Bus != nil {
		// Unlike session.Call, this starts the desktop's service if it is not running yet.
		_ = n.service.CallWithContext(ctx, notifications+".GetCapabilities", 0).Store(&can)
	}
	return can
}

var markup = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

// send returns 0 if the desktop shows no notifications. A title is never text from outside.
func (n *notifier) send(ctx context.Context, about subject, title, body string) (id uint32) {
	can := n.capabilities(ctx)
	if can == nil {
		return 0
	}
	ctx, cancel := context.WithTimeout(ctx, 2*session.CallLimit)
	defer cancel()
	actions := []string{"default", "Open dashboard"}
	for _, answer := range about.answers {
		actions = append(actions, string(answer), answerLabels[answer])
	}
	if slices.Contains(can, "body-markup") {
		body = markup.Replace(body)
	}
	timeout := int32(-1) // the desktop's own
	if about.approvalID != "" {
		timeout = 0 // until it is answered
	}
	// Locked over the call, so that an answer cannot come before the ID is known.
	n.mu.Lock()
	defer n.mu.Unlock()
	err := n.service.CallWithContext(ctx, notifications+".Notify", 0, "reins", uint32(0), "", title, body,
		actions, map[string]dbus.Variant{}, timeout).Store(&id)
	if err == nil {
		n.shown[id], n.lastShift = about, time.Now()
	}
	return id
}
