package api

import (
	"net/http"

	"reins/ui/wire"
)

// listLive answers from memory, oldest first, so that the control bar depends on no page of the history.
func (s *Server) listLive(w http.ResponseWriter, _ *http.Request) error {
	tasks := []wire.LiveTask{}
	for _, live := range s.Runner.Overview() {
		tasks = append(tasks, wire.LiveTask{ID: live.TaskID, Title: live.Title, Status: live.Status})
	}
	return reply(w, http.StatusOK, tasks)
}
