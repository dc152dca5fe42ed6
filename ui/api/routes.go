package api

import (
	"maps"
	"slices"
)

// Routes lists the patterns that need a credential.
func Routes() []string { return slices.Sorted(maps.Keys(new(Server).routes())) }

func (s *Server) routes() map[string]route {
	all := map[string]route{}
	for _, group := range []map[string]route{
		s.taskRoutes(), s.controlRoutes(), s.changeRoutes(), s.scriptRoutes(), s.fleetRoutes(), s.mcpRoutes(), s.setupRoutes(),
	} {
		maps.Copy(all, group)
	}
	return all
}

func (s *Server) taskRoutes() map[string]route {
	return map[string]route{
		"POST /api/tasks":                     s.personOnly(s.startTask),
		"GET /api/tasks":                      s.listTasks,
		"GET /api/tasks/{id}":                 s.getTask,
		"DELETE /api/tasks/{id}":              s.personOnly(s.discardingIfAsked(s.deleteTask)),
		"POST /api/tasks/{id}/messages":       s.personOnly(s.followUp),
		"GET /api/events":                     s.streamEvents,
		"GET /api/socket":                     s.streamOverWebSocket,
		"GET /api/tasks/{id}/screenshots/{n}": s.getScreenshot,
		"GET /api/tasks/{id}/stop-screens":    s.listStopScreens,
		"GET /api/screenshots/{n}":            s.getScreenshot,
		"GET /api/tasks/{id}/events":          s.listEvents,
		"GET /api/tasks/{id}/screen":          s.watchScreen,
		"POST /api/tasks/{id}/gestures":       s.personOnly(s.takeOver),
		"POST /api/demo":                      s.personOnly(s.startDemo),
	}
}

func (s *Server) controlRoutes() map[string]route {
	return map[string]route{
		"POST /api/tasks/{id}/control":    s.controlTask,
		"POST /api/tasks/stop-all":        s.stopAll,
		"POST /api/tasks/pause-all":       s.pauseAll,
		"POST /api/tasks/resume-all":      s.personOnly(s.resumeAll),
		"GET /api/live":                   s.listLive,
		"GET /api/approvals":              s.listApprovals,
		"POST /api/approvals/{id}":        s.answerApproval,
		"GET /api/grants":                 s.listGrants,
		"DELETE /api/grants/{id}/{scope}": s.revokeGrant,
		"POST /api/hotkey":                s.rearm,
		"POST /api/quit":                  s.quit,
	}
}

func (s *Server) changeRoutes() map[string]route {
	return map[string]route{
		"GET /api/tasks/{id}/changes":      s.listChanges,
		"GET /api/tasks/{id}/changes/diff": s.getDiff,
		"POST /api/tasks/{id}/keep":        s.personOnly(s.keepChanges),
		"POST /api/tasks/{id}/discard":     s.personOnly(s.discardChanges),
		"POST /api/tasks/{id}/undo":        s.personOnly(s.undoChanges),
	}
}

func (s *Server) scriptRoutes() map[string]route {
	return map[string]route{
		"POST /api/recording":        s.personOnly(s.startRecording),
		"GET /api/recording":         s.getRecording,
		"POST /api/recording/finish": s.personOnly(s.finishRecording),
		"POST /api/recording/script": s.personOnly(s.getRecordedScript),
		"DELETE /api/recording":      s.discardRecording,
		"GET /api/tasks/{id}/output": s.getOutput,
		"GET /api/tasks/{id}/repair": s.taskRepair,
		"GET /api/tasks/{id}/export": s.exportTask,
		"GET /api/scripts":           s.listScripts,
		"POST /api/scripts":          s.personOnly(s.createScript),
		"POST /api/scripts/check":    s.checkScript,
		"POST /api/scripts/table":    readTable,
		"POST /api/scripts/repair":   s.previewRepair,
		"GET /api/script":            s.getScript,
		"PUT /api/script":            s.personOnly(s.saveScript),
		"PATCH /api/script":          s.personOnly(s.renameScript),
		"DELETE /api/script":         s.personOnly(s.deleteScript),
		"GET /api/script/run":        s.prepareScript,
		"GET /api/folders":           suggestFolders,
		"GET /api/tasks/{id}/again":  s.prepareAgain,
		"GET /api/tasks/{id}/rows":   s.listRows,
	}
}

func (s *Server) fleetRoutes() map[string]route {
	return map[string]route{
		"GET /api/fleet":            s.inFleet(s.getFleet),
		"POST /api/fleet/stop-all":  s.inFleet(s.stopFleet),
		"POST /api/fleet/resume":    s.personOnly(s.inFleet(s.resumeFleet)),
		"GET /api/fleet/tasks/{id}": s.inFleet(s.getFleetTask),
	}
}

func (s *Server) mcpRoutes() map[string]route {
	return map[string]route{
		"POST /api/mcp/sessions":      s.personOnly(s.openBridge),
		"POST /api/mcp/sessions/{id}": s.callBridge,
		"POST /api/mcp/resume":        s.resumeMCP,
		"POST /mcp":                   s.serveMCP,
		"GET /mcp":                    s.serveMCP,
		"DELETE /mcp":                 s.serveMCP,
	}
}

func (s *Server) setupRoutes() map[string]route {
	return map[string]route{
		"GET /api/status":             s.getStatus,
		"POST /api/links":             s.createLink,
		"GET /api/providers":          s.listProviders,
		"POST /api/keys":              s.personOnly(s.setKey),
		"DELETE /api/keys/{service}":  s.changesSettings(s.removeKey),
		"GET /api/settings":           s.getSettings,
		"GET /api/settings/checks":    s.checkSettings,
		"POST /api/settings":          s.changesSettings(s.editConfig),
		"POST /api/autostart":         s.changesSettings(s.setAutostart),
		"DELETE /api/profiles/{name}": s.changesSettings(s.deleteProfile),
		"GET /api/doctor":             s.examine,
		"POST /api/doctor":            s.personOnly(s.examine),
		"POST /api/session":           s.offerSession,
	}
}
