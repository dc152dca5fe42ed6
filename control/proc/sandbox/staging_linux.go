package sandbox

import (
	"encoding/gob"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"

	"reins/control/userpath"
)

// stagingFolder is covered by an empty one in the helper's own mount namespace.
const stagingFolder = "/dev/shm"

// staging is the job of the helper that prepares the mounts, and then becomes bubblewrap.
type staging struct {
	Layout layout
	Layers []Layer
	// Command is bubblewrap's path and arguments.
	Command []string
}

// beStagingHelper returns only if it fails.
func beStagingHelper() error {
	var job staging
	if err := gob.NewDecoder(os.Stdin).Decode(&job); err != nil {
		return err
	}
	if err := job.mountAll(); err != nil {
		return err
	}
	return syscall.Exec(job.Command[0], job.Command, os.Environ())
}

// handles names real files by descriptors. Those stay good when a mount covers
// the path, and need no escaping among an overlay's options.
type handles map[string]string

// open follows no link, as one may have been put there since the path was granted, or by an earlier run.
func (h handles) open(paths ...string) error {
	for _, path := range paths {
		fd, err := unix.Openat2(unix.AT_FDCWD, path, &unix.OpenHow{Flags: unix.O_PATH | unix.O_CLOEXEC, Resolve: unix.RESOLVE_NO_SYMLINKS})
		if err != nil {
			return fmt.Errorf("a sandbox cannot take %s: %w", path, err)
		}
		h[path] = "/proc/self/fd/" + strconv.Itoa(fd)
	}
	return nil
}

func (s staging) mountAll() error {
	opened := handles{}
	var err error
	for _, layer := range s.Layers {
		err = errors.Join(err, opened.open(layer.Folder, layer.Upper, layer.Work))
	}
	for _, m := range s.Layout {
		if m.Source != "" && m.Kind != link && m.Kind != writable {
			err = errors.Join(err, opened.open(m.Source))
		}
	}
	if err != nil {
		return err
	}
	if err := unix.Mount("tmpfs", stagingFolder, "tmpfs", 0, "mode=700"); err != nil {
		return kernelSettings(readSetting).explainDenial(fmt.Errorf("mount in %s: %w", stagingFolder, err))
	}
	if err := os.Mkdir(emptyFolder, 0o755); err != nil {
		return err
	}
	for i, layer := range s.Layers {
		if err := mountLayer(layer, layerAt(i), opened); err != nil {
			return err
		}
	}
	for i, m := range s.Layout {
		if err := s.stage(m, stagedAt(i), opened); err != nil {
			return err
		}
	}
	return nil
}

// emptyFolder is the second layer that an overlay needs if it has no upper one.
const emptyFolder = stagingFolder + "/empty"

func layerAt(index int) string { return stagingFolder + "/layer" + strconv.Itoa(index) }

func (s staging) stage(m mount, at string, opened handles) error {
	switch m.Kind {
	case system:
		if mountReadOnly(opened[m.Source], at) == nil {
			return nil
		}
		return bind(opened[m.Source], at) // it has mounts inside, as /etc does in a container
	case readable:
		if err := mountReadOnly(opened[m.Source], at); err != nil {
			return refusedFolder(m.Source, err)
		}
	case writable:
		return s.stageWritable(m.Source, at, opened)
	case bound, shared:
		return bind(opened[m.Source], at)
	case made:
		return os.WriteFile(at, m.Content, 0o444)
	case sealed, scratch, link:
	}
	return nil
}

func (s staging) stageWritable(folder, at string, opened handles) error {
	index := slices.IndexFunc(s.Layers, func(layer Layer) bool { return userpath.Within(folder, layer.Folder) })
	if index < 0 {
		return fmt.Errorf("no layer takes the changes to %s", folder)
	}
	below, _ := filepath.Rel(s.Layers[index].Folder, folder) // it lies below
	inLayer := filepath.Join(layerAt(index), below)
	if err := opened.open(inLayer); err != nil {
		return fmt.Errorf("the task's changes have replaced %s: keep or discard them", folder)
	}
	return bind(opened[inLayer], at)
}

func mountLayer(layer Layer, at string, opened handles) error {
	options := fmt.Sprintf("lowerdir=%s,upperdir=%s,workdir=%s,index=off", opened[layer.Folder], opened[layer.Upper], opened[layer.Work])
	err := mountOverlay(at, options)
	if err == nil {
		return checkUpper(layer, at, opened)
	}
	// The kernel does not say which of the two it refuses.
	if mountReadOnly(opened[layer.Folder], at) != nil {
		return refusedFolder(layer.Folder, err)
	}
	return refusedUpper(layer, err)
}

// checkUpper finds a file system that the kernel has taken, though it then cannot write, or cannot mark a folder as replaced.
func checkUpper(layer Layer, at string, opened handles) error {
	if err := unix.Access(at, unix.W_OK); errors.Is(err, unix.EROFS) {
		return refusedUpper(layer, err)
	}
	if _, err := unix.Getxattr(opened[layer.Upper], "user.overlay.opaque", nil); errors.Is(err, unix.ENOTSUP) {
		return refusedUpper(layer, errors.New("it has no extended attributes"))
	}
	return nil
}

func refusedUpper(layer Layer, cause error) error {
	return fmt.Errorf("a sandbox cannot hold its changes on the file system of %s (%w): set REINS_HOME to a folder on a local one, such as ext4, XFS or Btrfs", layer.Upper, cause)
}

func refusedFolder(folder string, cause error) error {
	if errors.Is(cause, fs.ErrPermission) || errors.Is(cause, unix.ENODEV) {
		return kernelSettings(readSetting).explainDenial(fmt.Errorf("overlay on %s: %w", folder, cause))
	}
	return fmt.Errorf("a sandbox cannot take %s, as overlayfs refuses its file system (%w): copy the files to one such as ext4, XFS or Btrfs", folder, cause)
}

func mountReadOnly(folder, at string) error {
	return mountOverlay(at, "lowerdir="+folder+":"+emptyFolder)
}

func mountOverlay(at, options string) error {
	if err := os.MkdirAll(at, 0o700); err != nil {
		return err
	}
	return unix.Mount("overlay", at, "overlay", 0, options+",userxattr")
}

func bind(source, at string) error {
	info, err := os.Stat(source)
	switch {
	case err != nil:
	case info.IsDir():
		err = os.MkdirAll(at, 0o700)
	default:
		err = os.WriteFile(at, nil, 0o600)
	}
	if err != nil {
		return err
	}
	return os.NewSyscallError("mount", unix.Mount(source, at, "", unix.MS_BIND|unix.MS_REC, ""))
}
