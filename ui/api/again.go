package api

import (
	"context"
	"net/http"

	"reins/agent"
	"reins/agent/planner/script"
	"reins/ui/scripts"
)

// prepareAgain answers with what it takes to run a task again; ?brief leaves out its script and its rows.
func (s *Server) prepareAgain(w http.ResponseWriter, r *http.Request) error {
	request, err := s.repeatable(r.Context(), r.PathValue("id"))
	if err != nil {
		return err
	}
	runnable, err := scripts.Again(request, s.Tools)
	if err != nil {
		return err
	}
	if r.URL.Query().Has("brief") {
		runnable.Script, runnable.Table = "", nil
	}
	return reply(w, http.StatusOK, runnable)
}

// repeatable returns a task's request. An MCP client cannot be asked to plan again, so its task is repeated as a script.
func (s *Server) repeatable(ctx context.Context, id string) (agent.Request, error) {
	task, err := s.Runner.Task(ctx, id)
	if err != nil {
		return agent.Request{}, err
	}
	request, err := s.Runner.LoggedRequest(ctx, id)
	if err != nil || task.Model != agent.ClientModel {
		return request, err
	}
	done, err := s.Runner.Exportable(ctx, id)
	if err != nil {
		return request, err
	}
	text, err := done.Script(s.Tools, nil)
	if err != nil {
		return request, refuse(http.StatusConflict, "%v", err)
	}
	request.Script, err = script.Parse(text, s.Tools)
	request.Model, request.Tools = "", nil
	return request, err
}
