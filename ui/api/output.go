package api

import (
	"bytes"
	"cmp"
	"fmt"
	"net/http"

	"reins/agent/output"
)

var outputTypes = map[output.Format]string{
	output.CSV:  "text/csv; charset=utf-8",
	output.XLSX: "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}

// getOutput answers with what a script's output steps have given so far: as a download, or as JSON.
func (s *Server) getOutput(w http.ResponseWriter, r *http.Request) error {
	id, format := r.PathValue("id"), cmp.Or(output.Format(r.URL.Query().Get("format")), output.CSV)
	table, err := s.Runner.Output(r.Context(), id)
	switch {
	case err != nil:
		return err
	case len(table.Columns) == 0:
		return refuse(http.StatusNotFound, "task %s has no output step", id)
	case format == "json":
		return reply(w, http.StatusOK, table)
	case outputTypes[format] == "":
		return refuse(http.StatusBadRequest, `the format must be "csv", "xlsx" or "json", not %q`, format)
	}
	var content bytes.Buffer
	if err := format.Write(&content, table); err != nil {
		return err
	}
	w.Header().Set("Content-Type", outputTypes[format])
	w.Header().Set("Content-Disposition", fmt.Sprintf(`attachment; filename="reins-%s.%s"`, id, format))
	_, _ = content.WriteTo(w) // a client that has gone needs no answer
	return nil
}
