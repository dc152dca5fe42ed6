package store

// Row is how far a script got with one row of its table.
type Row struct {
	N int `json:"n"`
	// Status is StepOK only once the row's last step has worked.
	Status StepStatus `json:"status"`
}

// rowsOf reads the outcome of each row that was begun from its last step.
func rowsOf(task TaskDetail) (rows []Row) {
	for _, step := range task.Steps {
		if step.Row == 0 || step.Depth > 0 {
			continue
		}
		row := Row{N: step.Row, Status: step.Status}
		if row.Status == StepOK && !step.EndsRow {
			row.Status = StepCancelled
		}
		if last := len(rows) - 1; last >= 0 && rows[last].N == row.N {
			rows = rows[:last]
		}
		rows = append(rows, row)
	}
	if last := len(task.Steps) - 1; len(rows) > 0 && task.Status.Live() && task.Steps[last].Run == task.Run && !task.Steps[last].EndsRow {
		rows[len(rows)-1].Status = StepRunning
	}
	return rows
}
