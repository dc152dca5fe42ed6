// Package files is the tools that read, write and edit a file.
package files

import (
	"reins/hitl"
	"reins/tools"
)

// Tools returns the family.
func Tools() tools.Registry {
	return tools.Registry{
		tools.Define[read]("read_file", hitl.Read, "Read a text file, a PDF, an office document or a picture, or list a folder.").Looking(),
		tools.Define[write]("write_file", hitl.Files, "Create or replace a file, and the folders above it."),
		tools.Define[edit]("edit_file", hitl.Files, "Replace exact text in a file."),
	}
}
