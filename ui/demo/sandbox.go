package demo

import (
	_ "embed"
	"os"
	"path/filepath"

	"reins/agent"
	"reins/agent/planner/script"
	"reins/tools"
	"reins/tools/shell"
)

//go:embed sandbox.yaml
var sandboxSource []byte

// invoices are the files that the second part starts with.
var invoices = map[string]string{
	"scan1.txt": "2025-03-14\n120\n",
	"scan2.txt": "2025-04-02\n80\n",
	"notes.txt": "Invoices of this year\nTotal: unknown\n",
	"old.txt":   "Not needed any more\n",
}

// Invoices is one run of the demo's second part, a task in a sandbox.
type Invoices struct {
	Request agent.Request
	Folder  string
}

// NewInvoices makes a folder of invoices, and the request that tidies it. The caller removes the folder.
func NewInvoices() (Invoices, error) {
	steps, err := script.Parse(sandboxSource, tools.Registry{shell.Tool()})
	if err != nil {
		return Invoices{}, err
	}
	dir, err := os.MkdirTemp("", "reins-invoices-")
	if err != nil {
		return Invoices{}, err
	}
	for name, text := range invoices {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			return Invoices{}, err
		}
	}
	return Invoices{Request: agent.Request{Script: steps, Sandbox: true, Allow: []string{"files:" + dir}, Dir: dir}, Folder: dir}, nil
}
