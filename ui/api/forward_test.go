package api

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"reins/hitl"
	"reins/store"
	"reins/ui/fleet/fleetinfo"
)

// linkedFleet hands each call to another server, as if that were the worker of a task.
type linkedFleet struct {
	Fleet
	worker testServer
	taskID string
	allow  []hitl.Scope
	sent   []store.Task
}

func (f *linkedFleet) Call(ctx context.Context, _ string, call fleetinfo.Call) (fleetinfo.Response, error) {
	return f.worker.AnswerCall(ctx, f.taskID, call, func(scope hitl.Scope) error {
		if slices.Contains(f.allow, scope) {
			return nil
		}
		return errors.New("no remote task " + string(scope))
	}), nil
}

func (f *linkedFleet) Sent(context.Context) []store.Task { return f.sent }

func TestAWorkerAnswersForItsTaskWithinWhatItAllows(t *testing.T) {
	worker := newTestServer(t, nil)
	fleet := &linkedFleet{worker: worker, taskID: worker.startScript(`[{"hold":{}}]`)}
	sender := newTestServer(t, fleet)
	sender.expect(http.StatusOK, `"run_queued"`, "GET /api/tasks/ann_1/events", "")
	sender.expect(http.StatusOK, "[]", "GET /api/tasks/ann_1/events?after=999999", "")
	for _, route := range []string{"screen", "screenshots/1", "export?format=html"} {
		sender.expect(http.StatusForbidden, "no remote task screen", "GET /api/tasks/ann_1/"+route, "")
	}
	sender.expect(http.StatusForbidden, "no remote task input", "POST /api/tasks/ann_1/gestures", "[]")
	fleet.allow = []hitl.Scope{hitl.Screen}
	sender.expect(http.StatusNotFound, "", "GET /api/tasks/ann_1/screenshots/1", "")
}

func TestACallReachesNoOtherRouteOrTask(t *testing.T) {
	worker := newTestServer(t, nil)
	other := worker.startScript(`[{"hold":{}}]`)
	for _, call := range []fleetinfo.Call{
		{Method: "GET", Target: "../" + other + "/events"}, {Method: "GET", Target: "%2e%2e/" + other + "/events"},
		{Method: "GET", Target: "../../status"}, {Method: "POST", Target: "control"}, {Method: "POST", Target: "messages"}, {Method: "DELETE"},
	} {
		response := worker.AnswerCall(t.Context(), "ann_1", call, func(hitl.Scope) error { return nil })
		if response.Status < http.StatusMultipleChoices || strings.Contains(string(response.Body), "run_queued") {
			t.Errorf("%v gave %d %s", call, response.Status, response.Body)
		}
	}
}

func TestEachRouteOfATaskServesAFleetsToo(t *testing.T) {
	throughTasks := []string{"POST /api/tasks/{id}/control", "POST /api/tasks/{id}/messages"}
	for _, pattern := range Routes() {
		if _, listed := forwarded[pattern]; strings.Contains(pattern, taskPrefix+"{id}/") && !listed && !slices.Contains(throughTasks, pattern) {
			t.Errorf("%s is not in forwarded", pattern)
		}
	}
}

func TestTheHistoryPagesThroughLocalAndSentTasksInOrder(t *testing.T) {
	fleet := &linkedFleet{}
	s := newTestServer(t, fleet)
	var want []string
	for i, place := range "LRRLLRLRRR" {
		time.Sleep(time.Millisecond) // the log keeps whole microseconds
		id := fmt.Sprint("ann_", i)
		if place == 'L' {
			id = s.startScript(`[{"hold":{}}]`)
		} else {
			fleet.sent = slices.Insert(fleet.sent, 0, store.Task{ID: id, Title: "Far away", CreatedAt: time.Now()})
		}
		want = slices.Insert(want, 0, id)
	}
	list := func(query string) (ids []string) {
		var tasks []store.Task
		if err := json.Unmarshal([]byte(s.expect(http.StatusOK, "", "GET /api/tasks?"+query, "")), &tasks); err != nil {
			t.Fatal(err)
		}
		for _, task := range tasks {
			ids = append(ids, task.ID)
		}
		return ids
	}
	for limit := 1; limit <= 4; limit++ {
		var got []string
		for page := list(fmt.Sprint("limit=", limit)); len(page) > 0; page = list(fmt.Sprintf("limit=%d&before=%s", limit, got[len(got)-1])) {
			got = append(got, page...)
		}
		if !slices.Equal(got, want) {
			t.Errorf("pages of %d gave %v, want %v", limit, got, want)
		}
	}
	if got := fmt.Sprint(list("q=far")); got != "[ann_9 ann_8 ann_7 ann_5 ann_2 ann_1]" {
		t.Errorf("the search gave %s", got)
	}
}
