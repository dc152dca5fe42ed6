// Package builtin lists the families of tools.
package builtin

import (
	"slices"

	"reins/tools"
	"reins/tools/batch"
	"reins/tools/browser"
	"reins/tools/computer"
	"reins/tools/files"
	"reins/tools/knowledge"
	"reins/tools/mcp"
	"reins/tools/shell"
	"reins/tools/skills"
	"reins/tools/subtask"
	"reins/tools/web"
)

// All returns every tool.
func All() tools.Registry {
	return slices.Concat(computer.Tools(), files.Tools(), web.Tools(),
		tools.Registry{shell.Tool(), browser.Tool(), batch.Tool(), skills.Tool(), knowledge.Tool(), mcp.Tool(), subtask.Tool()})
}

// ForClients leaves out what an MCP client does for itself: other servers, documents and subtasks.
func ForClients(all tools.Registry) tools.Registry { return all.Without("mcp", "retrieve", "subtask") }
