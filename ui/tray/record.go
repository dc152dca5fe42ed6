//go:build !darwin || cgo

package tray

import (
	"context"

	"reins/agent/record"
)

// reviewPage is where the dashboard shows a recording's review.
const reviewPage = "/scripts/recording"

// recordLabels says what the menu's one item for recording does in each state.
var recordLabels = map[record.State]string{
	record.None: "Record a chore", record.Ended: "Record a chore", record.Recording: "Finish recording", record.InReview: "Review the recording",
}

// advanceRecording starts a recording, or finishes it and shows its review.
func advanceRecording(ctx context.Context, o Options, notifier *notifier) {
	if state := o.Recorder.Status().State; state == record.None || state == record.Ended {
		err := o.Record(ctx)
		if err != nil && (o.Bus == nil || notifier.send(ctx, subject{}, "reins cannot record", err.Error()) == 0) {
			o.Open(reviewPage) // with no notifications, the page says why
		}
		return
	}
	// The command that started a recording also reviews it.
	if status, err := o.Recorder.Finish(ctx); err == nil && !status.Attached {
		o.Open(reviewPage)
	}
}
