package tray

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/godbus/dbus/v5"

	"reins/agent"
	"reins/hitl"
	"reins/tools/desks"
	"reins/ui/session"
)

const (
	notifications = "org.freedesktop.Notifications"
	// longestShown is the most that a notification can be trusted to show uncut.
	// Nothing longer can be allowed from one.
	longestShown = 120
)

// notifier tells the person of requests and endings, and takes their answers.
type notifier struct {
	Options
	service dbus.BusObject

	mu    sync.Mutex
	shown map[uint32]subject // by notification ID

	// Only update uses the rest.
	asked      map[string]uint32 // the notification of each pending approval
	lastEnding uint32
}

// subject is what a notification is about; approvalID may be empty.
type subject struct{ taskID, approvalID string }

func newNotifier(ctx context.Context, o Options) *notifier {
	n := &notifier{Options: o, shown: map[uint32]subject{}, asked: map[string]uint32{}}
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
	n.mu.Lock()
	about, ours := n.shown[id]
	if closed {
		delete(n.shown, id)
	}
	n.mu.Unlock()
	switch decision := hitl.Decision(action); {
	case !ours || action == "":
	case action == "default":
		go n.Open(about.taskID)
	case decision == hitl.Deny || n.byPerson(ctx):
		_ = n.Runner.Answer(about.approvalID, decision) // it may have been answered elsewhere
	}
}

// byPerson reports whether a click can be trusted, and says so if it cannot.
func (n *notifier) byPerson(ctx context.Context) bool {
	if !n.JustPressed() {
		return true
	}
	n.send(ctx, subject{}, "Not done", desks.NotByPerson)
	return false
}

// update shows what is new, and withdraws the requests that are no longer pending.
func (n *notifier) update(ctx context.Context) {
	pending := n.Runner.Approvals()
	for approvalID, id := range n.asked {
		if !slices.ContainsFunc(pending, func(r hitl.Request) bool { return r.ID == approvalID }) {
			session.Call(ctx, n.service, notifications+".CloseNotification", id)
			delete(n.asked, approvalID)
		}
	}
	for _, request := range pending {
		if _, known := n.asked[request.ID]; !known {
			n.asked[request.ID] = n.ask(ctx, request)
		}
	}
	// While a task works the person's desktop, word of another would lie in the way of its clicks.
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
		n.lastEnding = n.send(ctx, subject{taskID: last.TaskID}, endingTitle(ended), strings.TrimSpace(last.Title+"\n"+last.Detail))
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
	body := strings.TrimSpace(request.Reason + "\n" + request.Action)
	if request.Window != "" {
		body += ", in " + request.Window
	}
	actions := []string{string(hitl.Deny), "Deny"}
	if len(body) <= longestShown {
		if request.Scope != hitl.Safety {
			actions = append([]string{string(hitl.Task), "Allow for this task"}, actions...)
		}
		actions = append([]string{string(hitl.Once), "Allow once"}, actions...)
	}
	return n.send(ctx, subject{request.TaskID, request.ID}, "A task asks for "+request.Scopes(), fmt.Sprintf("%.400s\n%s", body, request.Warning), actions...)
}

var markup = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

// send returns 0 if the desktop shows no notifications. A title is never text from outside.
func (n *notifier) send(ctx context.Context, about subject, title, body string, actions ...string) (id uint32) {
	ctx, cancel := context.WithTimeout(ctx, 2*session.CallLimit)
	defer cancel()
	var can []string
	if n.Bus == nil || n.service.CallWithContext(ctx, notifications+".GetCapabilities", 0).Store(&can) != nil {
		return 0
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
		append([]string{"default", "Open dashboard"}, actions...), map[string]dbus.Variant{}, timeout).Store(&id)
	if err == nil {
		n.shown[id] = about
	}
	return id
}
