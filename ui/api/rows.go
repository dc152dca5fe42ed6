package api

import (
	"cmp"
	"fmt"
	"net/http"
	"strconv"

	"reins/agent/output"
	"reins/ui/scripts"
	"reins/ui/wire"
)

// listRows answers with a page of the outcomes of a task's rows or, for ?format=csv, with all of them as a download.
func (s *Server) listRows(w http.ResponseWriter, r *http.Request) error {
	ctx, query := r.Context(), r.URL.Query()
	offset, badOffset := strconv.Atoi(cmp.Or(query.Get("offset"), "0"))
	limit, badLimit := strconv.Atoi(cmp.Or(query.Get("limit"), strconv.Itoa(defaultPageSize)))
	if badOffset != nil || badLimit != nil || offset < 0 || limit < 1 || limit > maxPageSize {
		return refuse(http.StatusBadRequest, "offset must be a number from 0, and limit one from 1 to %d", maxPageSize)
	}
	task, err := s.Runner.Task(ctx, r.PathValue("id"))
	if err != nil {
		return err
	}
	request, err := s.Runner.LoggedRequest(ctx, task.ID)
	if err != nil {
		return err
	}
	begun, err := s.Store.RowEnds(ctx, task)
	if err != nil {
		return err
	}
	results := scripts.RowResults(task, request, begun)
	if query.Get("format") != string(output.CSV) {
		return reply(w, http.StatusOK, scripts.PageOf(results, offset, limit, query.Has("troubled")))
	}
	w.Header().Set("Content-Type", outputTypes[output.CSV])
	w.Header().Set("Content-Disposition", fmt.Sprintf(`attachment; filename="reins-%s-rows.csv"`, task.ID))
	_ = output.CSV.Write(w, outcomeTable(results)) // a client that has gone needs no answer
	return nil
}

func outcomeTable(results []wire.RowResult) output.Table {
	table := output.Table{Columns: []string{"row", "outcome", "values", "error"}}
	for _, row := range results {
		table.Rows = append(table.Rows, output.Row{Cells: []string{strconv.Itoa(row.N), string(row.Outcome), row.Values, row.Error}})
	}
	return table
}
