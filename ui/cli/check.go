package cli

import (
	"context"
	"fmt"
	"os"
	"strings"

	"reins/agent/planner/script"
	"reins/control"
	"reins/store/redact"
	"reins/tools/builtin"
)

// Check finds what a run of a script would be refused for, with no daemon and no display, and says what the script does.
// A parameter or a secret needs no value yet.
func (t *Terminal) Check(ctx context.Context, files Files) error {
	read, err := control.Abandonable(ctx, files.read)
	if err != nil {
		return err
	}
	outline, err := script.Inspect(read.Script, script.Options{Values: read.Values, Later: read.Declared(), Tools: builtin.All(), Environ: os.Environ()})
	if err != nil {
		_, secrets := read.Split(read.Script) // a message about a faulty value quotes it
		return Usage(fmt.Errorf("%s: %s", files.Script, redact.New(secrets...).Text(err.Error())))
	}
	t.showInput(files, read)
	if t.JSON {
		return printJSON(t, outline)
	}
	for _, step := range outline.Steps {
		t.printResult("%s", step)
	}
	var takes []string
	for _, parameter := range outline.Parameters {
		takes = append(takes, describeParameter(parameter))
	}
	if len(takes) > 0 {
		t.printResult("It takes: %s", strings.Join(takes, ", "))
	}
	t.printResult("%s: no fault found", files.Script)
	return nil
}

func describeParameter(parameter script.Parameter) string {
	switch {
	case parameter.Secret:
		return parameter.Name + " (secret)"
	case parameter.Default != nil:
		return fmt.Sprintf("%s (default %q)", parameter.Name, *parameter.Default)
	}
	return parameter.Name
}
