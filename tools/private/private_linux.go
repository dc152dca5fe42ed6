package private

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"image"
	mathrand "math/rand/v2"
	"os"
	"path/filepath"
	"strings"

	"reins/control/proc"
	"reins/tools/desktop"
	"reins/tools/desktop/intake"
	"reins/tools/desktop/x11"
)

// Options say how to start a desktop.
type Options struct {
	Size image.Point
	// World is where the desktop runs, and where the paths below are.
	World proc.World
	// Temp holds its programs' sockets. It must be short, as a socket's path is limited to 107 bytes.
	Temp string
	// Dir is where the desktop makes a folder for its cookie, its logs and its profile.
	Dir string
	// Profile, if not empty, is the folder of a kept profile to use instead.
	Profile string
	// Environ is the person's, or the sandbox's.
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
	// Machine is where its servers are reached.
	Machine desktop.Machine

	world   proc.World
	folders folders
	// forgetNetwork is nil outside a sandbox.
	forgetNetwork func()
}

// Start returns once the desktop is ready for windows.
func Start(ctx context.Context, options Options) (_ *Desktop, err error) {
	d := &Desktop{world: options.World, folders: newFolders(options)}
	d.Machine = desktop.Local
	if d.world != proc.Host {
		d.Machine = d.world
	}
	d.Tree, err = options.Watchdog.NewTreeIn(d.world, d.folders.temp, d.folders.own)
	if err != nil {
		return nil, err
	}
	if err := d.start(ctx, options); err != nil {
		return nil, errors.Join(err, d.Close())
	}
	return d, nil
}

func (d *Desktop) start(ctx context.Context, options Options) error {
	variables, err := d.folders.create(options.Environ)
	if err != nil {
		return fmt.Errorf("make the private desktop's folders: %w", err)
	}
	if err := d.watchNetwork(); err != nil {
		return err
	}
	address := x11.Address{Display: unusedDisplay(), Authority: filepath.Join(d.folders.own, "Xauthority"), Machine: d.Machine}
	if err := d.world.WriteFile(address.Authority, x11.AuthorityFile([]byte(rand.Text()[:16])), 0o600); err != nil {
		return err
	}
	d.Environ = append(withoutSession(options.Environ), variables...)
	d.Environ = append(d.Environ, d.Tree.Mark(), "XAUTHORITY="+address.Authority, "XDG_SESSION_TYPE=x11",
		"GDK_BACKEND=x11", "QT_QPA_PLATFORM=xcb", "DBUS_SESSION_BUS_ADDRESS=disabled:")

	_, err = d.startServer(ctx, "Xvfb", address.Display, "-displayfd", "3", "-auth", address.Authority, "-nolisten", "tcp", "-noreset",
		"-screen", "0", fmt.Sprintf("%dx%dx24", options.Size.X, options.Size.Y))
	if err != nil {
		return err
	}
	d.Environ = append(d.Environ, "DISPLAY="+address.Display)
	// On the person's bus, an application that is already running would open the window there.
	if _, err := d.world.LookPath("dbus-daemon", "/"); err == nil {
		bus, err := d.startServer(ctx, "dbus-daemon", "--session", "--nofork", "--nopidfile", "--address=unix:runtime=yes", "--print-address=3")
		if err != nil {
			return err
		}
		d.Environ = append(d.Environ, "DBUS_SESSION_BUS_ADDRESS="+bus)
	}
	d.Display, err = x11.Open(address)
	if err != nil {
		return err
	}
	// openbox runs this once it manages windows; one opened sooner could go unnoticed.
	_, err = d.startServer(ctx, "openbox", "--sm-disable", "--startup", "sh -c 'echo ready > /proc/$PPID/fd/3'")
	return err
}

// watchNetwork lets the waits for a program see its connections in a sandbox too.
func (d *Desktop) watchNetwork() error {
	sandbox, hasOwnNetwork := d.world.(interface{ SocketDiagnostics() (*os.File, error) })
	if !hasOwnNetwork {
		return nil
	}
	diagnostics, err := sandbox.SocketDiagnostics()
	if err == nil {
		d.forgetNetwork = intake.AddNetwork(diagnostics)
	}
	return err
}

// unusedDisplay picks a high number. Left to itself the server takes the lowest
// that is free, which is the person's own while their server restarts.
func unusedDisplay() string {
	const lowest, count = 1000, 50_000
	for {
		number := lowest + mathrand.IntN(count)
		if _, err := os.Lstat(fmt.Sprint("/tmp/.X11-unix/X", number)); err != nil {
			return fmt.Sprint(":", number)
		}
	}
}

// startServer starts a program, and returns the line that it writes to
// descriptor 3 when it is ready.
func (d *Desktop) startServer(ctx context.Context, program string, args ...string) (string, error) {
	logPath := filepath.Join(d.folders.own, program+".log")
	log, err := d.world.OpenFile(logPath, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return "", err
	}
	defer log.Close()
	ready, announce, err := os.Pipe()
	if err != nil {
		return "", err
	}
	defer ready.Close()
	// The mark in d.Environ makes Close end the server. Under a root, it would count as one of the task's programs.
	_, err = proc.Child{Program: program, Args: args, Env: d.Environ, World: d.world, Stderr: log, ExtraFiles: []*os.File{announce}}.Start()
	if err := errors.Join(err, announce.Close()); err != nil {
		return "", fmt.Errorf("start %s: %w", program, err)
	}
	defer context.AfterFunc(ctx, func() { _ = ready.Close() })()
	line, err := bufio.NewReader(ready).ReadString('\n')
	switch {
	case ctx.Err() != nil:
		return "", fmt.Errorf("%w while waiting for %s", context.Cause(ctx), program)
	case err != nil:
		said, _ := d.world.ReadFile(logPath)
		return "", fmt.Errorf("%s ended before the private desktop was ready: %.500s", program, strings.TrimSpace(string(said)))
	}
	return strings.TrimSpace(line), nil
}

// Close ends the desktop and every program on it at once, and removes its files.
func (d *Desktop) Close() error {
	if d.Display != nil {
		d.Display.Close()
	}
	if d.forgetNetwork != nil {
		d.forgetNetwork()
	}
	return d.Tree.Kill()
}
