package record

import (
	"cmp"
	"slices"

	"reins/tools/desktop"
	"reins/tools/desktop/intake"
)

func (s *session) processOf(id desktop.WindowID, l *look) int {
	window, _ := l.window(id)
	if finder, can := s.desk.Desktop.(desktop.ProcessFinder); can {
		return cmp.Or(finder.ProcessOf(id), window.PID)
	}
	return window.PID
}

// noticeWindows adds an event for each process that is new and has opened a window. It also finds the command's terminal, which may open only after the start.
func (s *session) noticeWindows(l *look) {
	seenBefore := len(s.windowsSeen)
	for _, window := range l.windows {
		if s.windowsSeen[window.ID] || window.Kind == desktop.Splash {
			continue
		}
		pid := s.processOf(window.ID, l)
		known := s.processesSeen[pid]
		s.windowsSeen[window.ID], s.processesSeen[pid] = true, true
		if origin, isNew := intake.OriginOf(pid, s.began); isNew && !known {
			s.add(event{Tapped: desktop.Tapped{Kind: programStarted, PID: window.PID, Window: window.ID}, origin: origin})
		}
	}
	if len(s.windowsSeen) > seenBefore && len(s.timeline.terminal) == 0 {
		terminal := s.windowsOfTerminal(s.desk.Command, l)
		s.mu.Lock()
		defer s.mu.Unlock()
		s.timeline.terminal = terminal
	}
}

// windowsOfTerminal returns those that show the terminal of a process. One program may
// show many terminals, and then the one in question has the focus, as its command was just entered.
func (s *session) windowsOfTerminal(pid int, l *look) (windows []desktop.WindowID) {
	device := intake.TerminalDevice(pid)
	if device == "" {
		return nil
	}
	var owners []int
	for _, window := range l.windows {
		owner := s.processOf(window.ID, l)
		if !l.Panels[window.ID] && slices.ContainsFunc(intake.TerminalsOf(owner), func(t intake.Terminal) bool { return t.Device == device }) {
			windows, owners = append(windows, window.ID), append(owners, owner)
		}
	}
	// A file manager that has opened the terminal is further up.
	for _, ancestor := range intake.Ancestors(pid) {
		if slices.Contains(owners, ancestor) {
			windows = slices.DeleteFunc(windows, func(id desktop.WindowID) bool { return s.processOf(id, l) != ancestor })
			break
		}
	}
	if slices.Contains(windows, l.focus) {
		return []desktop.WindowID{l.focus}
	}
	return windows
}
