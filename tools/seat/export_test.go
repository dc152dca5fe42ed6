package seat

import "reins/tools/desktop/intake"

// SetActivity puts a test's processes in the place of the machine's.
func (s *Session) SetActivity(activity intake.Activity) { s.work.activity = activity }
