//go:build platforms

package platforms

import (
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"reins/cmd/reins/e2e/rig"
	"reins/tools/desktop"
	"reins/tools/desktop/wayland/kde"
)

// pointerVariable makes the test binary drive KDE's pointer, in the desktop's environment. It names the portal's token file.
const pointerVariable = "REINS_TEST_KDE_POINTER"

// checkBackEndPointer drives the back end with no daemon above it, and so also runs where KWin takes no pictures.
func (k *kdeDesk) checkBackEndPointer(t *testing.T, p *platform) {
	if !p.noCapture {
		t.Skip("the suite has shown this through the daemon")
	}
	backEnd := rig.Command(t, append(slices.Clone(k.env), pointerVariable+"="+filepath.Join(string(p.Home), "portal-token")), os.Args[0])
	at := areaOf(p.look(), paper).Min.Add(image.Pt(101, 57))
	backEnd.Args = append(backEnd.Args, fmt.Sprint(at.X, at.Y))
	proceed, err := backEnd.StdinPipe()
	rig.Must(t, err)
	backEnd.Begin()
	rig.Equal(t, "the ring's centre", p.awaitRing(t), at)
	rig.Must(t, proceed.Close())
	backEnd.Succeed()
	rig.Eventually(t, "the wheel", func() bool { return len(p.sink.got("scroll")) > 0 })
	rig.Equal(t, "buttons", p.sink.buttons(), "press 1 at 101,57; release 1 at 251,177")
	rig.Equal(t, "the wheel turned down", p.sink.got("scroll")[0].Y, 1)
	rig.Eventually(t, "the ring to go", func() bool { return areaOf(p.look(), desktop.RingColor).Empty() })
}

func driveKDEPointerIfAsked() {
	token := os.Getenv(pointerVariable)
	if token == "" {
		return
	}
	if err := driveKDEPointer(token, os.Args[1]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

// driveKDEPointer shows the ring at a place. Once the standard input ends, it drags from under the ring and turns the wheel.
func driveKDEPointer(token, place string) error {
	var at image.Point
	if _, err := fmt.Sscan(place, &at.X, &at.Y); err != nil {
		return err
	}
	d, err := kde.Open(filepath.Join(os.Getenv("XDG_RUNTIME_DIR"), os.Getenv("WAYLAND_DISPLAY")), token)
	if err != nil {
		return err
	}
	defer d.Close()
	if err := errors.Join(d.Watch(func(desktop.Activity) {}), d.Admit(context.Background()), d.ShowRing(at), d.Move(at)); err != nil {
		return err
	}
	_, err = io.Copy(io.Discard, os.Stdin)
	return errors.Join(err, d.Button(desktop.Left, true), d.Sync(), d.HideRing(), d.Move(at.Add(image.Pt(150, 120))), d.Button(desktop.Left, false),
		d.Button(desktop.WheelDown, true), d.Sync())
}
