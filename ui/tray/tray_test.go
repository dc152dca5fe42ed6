package tray

import (
	"slices"
	"strings"
	"testing"

	"reins/agent"
	"reins/hitl"
	"reins/store"
)

func TestANotificationOffersToAllowOnlyWhatItShowsInFull(t *testing.T) {
	all, denyOnly := []hitl.Decision{hitl.Once, hitl.Task, hitl.Deny}, []hitl.Decision{hitl.Deny}
	long := strings.Repeat("é", maxLineLength+1)
	for name, c := range map[string]struct {
		request   hitl.Request
		showsBody bool
		want      []hitl.Decision
	}{
		"at the limit":  {hitl.Request{Scope: hitl.Input, Action: strings.Repeat("é", maxLineLength)}, true, all},
		"no body":       {hitl.Request{Scope: hitl.Input, Action: "Click"}, false, denyOnly},
		"a long action": {hitl.Request{Scope: hitl.Input, Action: long}, true, denyOnly},
		"two lines":     {hitl.Request{Scope: hitl.Input, Action: "a\nb"}, true, denyOnly},
		"a long window": {hitl.Request{Scope: hitl.Input, Action: "Click", Window: long}, true, denyOnly},
		"a long scope":  {hitl.Request{Scope: hitl.Scope("read:/" + long), Action: "Read"}, true, denyOnly},
		"a safety flag": {hitl.Request{Scope: hitl.Safety, Action: "Click"}, true, []hitl.Decision{hitl.Once, hitl.Deny}},
	} {
		if got := questionFor(c.request, c.showsBody).answers; !slices.Equal(got, c.want) {
			t.Errorf("%s: it offers %v, want %v", name, got, c.want)
		}
	}
}

func TestANotificationShowsTheFirstLineOfALongRequest(t *testing.T) {
	body := questionFor(hitl.Request{Scope: hitl.Launch, Action: "Launch mousepad\nThen more"}, true).body
	if !strings.Contains(body, "\nLaunch mousepad…\n") {
		t.Errorf("got %q", body)
	}
}

func TestTheTrayShowsTheTaskThatMostNeedsThePerson(t *testing.T) {
	got := appearanceOf([]agent.Live{{Status: store.Paused, Title: "Rest"}, {Status: store.AwaitingApproval, Title: "Ask"}, {Status: store.Running, Title: "Work"}})
	if want := (appearance{state: waiting, line: "Waiting for you: Ask (and 2 more)", canPause: true, canResume: true}); got != want {
		t.Errorf("got %+v", got)
	}
	if got := appearanceOf([]agent.Live{{Status: store.Paused}}); got.state != paused || got.canPause {
		t.Errorf("for a paused task, got %+v", got)
	}
}
