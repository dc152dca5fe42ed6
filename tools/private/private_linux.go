package private

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"image"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"reins/control/proc"
	"reins/tools/desktop/x11"
)

// Options say how to start a desktop.
type Options struct {
	Size image.Point
	// Dir is where the desktop makes a folder for its cookie and its log.
	Dir      string
	Environ  []string
	Watchdog *proc.Watchdog
}

// Desktop is a running private desktop.
type Desktop struct {
	Display *x11.Display
	// Environ makes a program open its windows here, and end with the desktop.
	Environ []string
	// Tree is all that ends with it.
	Tree *proc.Tree

	dir string
}

// Start returns once the desktop is ready for windows.
func Start(ctx context.Context, options Options) (_ *Desktop, err error) {
	d := &Desktop{}
	if err := os.MkdirAll(options.Dir, 0o700); err != nil {
		return nil, err
	}
	if d.dir, err = os.MkdirTemp(options.Dir, ""); err != nil {
		return nil, err
	}
	if d.Tree, err = options.Watchdog.NewTree(); err == nil {
		err = d.start(ctx, options)
	}
	if err != nil {
		return nil, errors.Join(err, d.Close())
	}
	return d, nil
}

func (d *Desktop) start(ctx context.Context, options Options) error {
	address := x11.Address{Authority: filepath.Join(d.dir, "Xauthority")}
	if err := os.WriteFile(address.Authority, x11.AuthorityFile([]byte(rand.Text()[:16])), 0o600); err != nil {
		return err
	}
	// Any of these would lead a program back to the person's own desktop.
	leaks := []string{"WAYLAND_DISPLAY", "SWAYSOCK", "SESSION_MANAGER", "AT_SPI_BUS_ADDRESS", "GTK_IM_MODULE", "QT_IM_MODULE", "XMODIFIERS", "XDG_CURRENT_DESKTOP"}
	d.Environ = slices.DeleteFunc(slices.Clone(options.Environ), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(leaks, name)
	})
	d.Environ = append(d.Environ, d.Tree.Mark(), "XAUTHORITY="+address.Authority, "XDG_SESSION_TYPE=x11",
		"GDK_BACKEND=x11", "QT_QPA_PLATFORM=xcb", "DBUS_SESSION_BUS_ADDRESS=disabled:")

	number, err := d.startServer(ctx, "Xvfb", "-displayfd", "3", "-auth", address.Authority, "-nolisten", "tcp", "-noreset",
		"-screen", "0", fmt.Sprintf("%dx%dx24", options.Size.X, options.Size.Y))
	if err != nil {
		return err
	}
	address.Display = ":" + number
	d.Environ = append(d.Environ, "DISPLAY="+address.Display)
	// On the person's bus, an application that is already running would open the window there.
	if _, err := exec.LookPath("dbus-daemon"); err == nil {
		bus, err := d.startServer(ctx, "dbus-daemon", "--session", "--nofork", "--nopidfile", "--print-address=3")
		if err != nil {
			return err
		}
		d.Environ = append(d.Environ, "DBUS_SESSION_BUS_ADDRESS="+bus)
	}
	if d.Display, err = x11.Open(address); err != nil {
		return err
	}
	// openbox runs this once it manages windows; one opened sooner could go unnoticed.
	_, err = d.startServer(ctx, "openbox", "--sm-disable", "--startup", "sh -c 'echo ready > /proc/$PPID/fd/3'")
	return err
}

// startServer starts a program, and returns the line that it writes to
// descriptor 3 when it is ready.
func (d *Desktop) startServer(ctx context.Context, program string, args ...string) (string, error) {
	logPath := filepath.Join(d.dir, program+".log")
	log, err := os.Create(logPath)
	if err != nil {
		return "", err
	}
	defer log.Close()
	ready, announce, err := os.Pipe()
	if err != nil {
		return "", err
	}
	defer ready.Close()
	cmd := exec.Command(program, args...)
	cmd.Env, cmd.Stderr, cmd.ExtraFiles = d.Environ, log, []*os.File{announce}
	proc.Detach(cmd)
	if err := errors.Join(cmd.Start(), announce.Close()); err != nil {
		return "", fmt.Errorf("start %s: %w", program, err)
	}
	go func() { _ = cmd.Wait() }() // Close ends it
	defer context.AfterFunc(ctx, func() { _ = ready.Close() })()
	line, err := bufio.NewReader(ready).ReadString('\n')
	switch {
	case ctx.Err() != nil:
		return "", fmt.Errorf("%w while waiting for %s", context.Cause(ctx), program)
	case err != nil:
		said, _ := os.ReadFile(logPath)
		return "", fmt.Errorf("%s ended before the private desktop was ready: %.500s", program, strings.TrimSpace(string(said)))
	}
	return strings.TrimSpace(line), nil
}

// Close ends the desktop and every program on it.
func (d *Desktop) Close() error {
	if d.Display != nil {
		d.Display.Close()
	}
	return errors.Join(d.Tree.Kill(), os.RemoveAll(d.dir))
}
