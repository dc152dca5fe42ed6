package sandbox

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"reins/control/userpath"
)

// Try starts a sandbox whose changes go below parent, and ends it. Its error says what is missing, with the cure.
func Try(ctx context.Context, parent string) error {
	if err := Check(); err != nil {
		return err
	}
	trial, err := os.MkdirTemp(userpath.Real("", parent), "sandbox-trial-")
	if err != nil {
		return err
	}
	layer := Layer{Folder: filepath.Join(trial, "folder"), Upper: filepath.Join(trial, "upper"), Work: filepath.Join(trial, "work")}
	defer func() {
		_ = os.Chmod(filepath.Join(layer.Work, "work"), 0o700) // the kernel makes it with no rights at all
		_ = os.RemoveAll(trial)                                // what is left is a few empty folders
	}()
	if err := errors.Join(os.Mkdir(layer.Folder, 0o700), os.Mkdir(layer.Upper, 0o700), os.Mkdir(layer.Work, 0o700)); err != nil {
		return err
	}
	started, err := Start(ctx, Spec{Writable: []string{layer.Folder}, Layers: []Layer{layer}, Home: userpath.Real("", "~"), Dir: "/", Environ: os.Environ()})
	if err != nil {
		return err
	}
	defer started.Close()
	return started.WriteFile(filepath.Join(layer.Folder, "file"), nil, 0o600)
}
