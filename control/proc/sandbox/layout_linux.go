package sandbox

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"reins/control/userpath"
)

// systemFolders are shown read-only. /var, /run and /srv are left out, as they hold other programs' data and sockets.
var systemFolders = strings.Fields("/usr /etc /opt /bin /sbin /lib /lib32 /lib64 /libx32 /nix/store /gnu/store")

// systemExtras are the parts of /var and /sys that installed programs need.
var systemExtras = strings.Fields(`
	/var/cache/fontconfig /var/lib/aspell /var/lib/dbus /var/lib/dictionaries-common /var/lib/dpkg /var/lib/ghostscript
	/var/lib/libreoffice /var/lib/texmf /var/lib/xml-core /var/spool/libreoffice
	/sys/block /sys/bus /sys/class /sys/dev /sys/devices`)

// kind is how a path shows in the sandbox.
type kind int

const (
	// system is read-only. Like readable, it is behind an overlay, through which no socket or named pipe can be reached.
	// Unlike readable, it is bound as it is where the kernel refuses that.
	system kind = iota
	readable
	writable
	// bound is a real file that is read-only, and shared a real folder that is not.
	bound
	shared
	// made is a file with the mount's Content, sealed an empty folder that is read-only, and scratch one in memory that is not.
	made
	sealed
	scratch
	link
)

// mount is one path in the sandbox.
type mount struct {
	Path string
	Kind kind
	// Source is the real path, or a link's target.
	Source  string
	Content []byte
}

// showsRealFiles reports whether what lies below the mount is this machine's.
func (m mount) showsRealFiles() bool { return m.Kind <= writable }

// layout is all of a sandbox's mounts, each after those that hold it.
type layout []mount

// holder returns the innermost mount at or above path. The sandbox's root is sealed.
func (l layout) holder(path string) mount {
	found := mount{Path: "/", Kind: sealed}
	for _, m := range l {
		if userpath.Within(path, m.Path) && len(m.Path) >= len(found.Path) {
			found = m
		}
	}
	return found
}

func newLayout(spec Spec, self string) (layout, error) {
	var l layout
	l.addSystem()
	l.addAccount(spec)
	for _, path := range []string{"/tmp", "/var/tmp", "/tmp/.X11-unix", tempFolder} {
		l.put(mount{Path: path, Kind: scratch})
	}
	if err := l.addGranted(spec); err != nil {
		return nil, err
	}
	granted := slices.Concat(spec.Writable, spec.Readable)
	if !slices.ContainsFunc(granted, func(path string) bool { return userpath.Within(spec.Home, path) }) && spec.Home != "/" {
		l.put(mount{Path: spec.Home, Kind: scratch})
	}
	// Outer ones come first, as they may cover the others.
	for _, path := range slices.Sorted(slices.Values(spec.Hidden)) {
		if !slices.Contains(granted, path) {
			l.hide(path, filepath.Dir(path) == spec.Home)
		}
	}
	for _, path := range slices.Sorted(maps.Keys(spec.Links)) {
		l.addLink(path, spec.Links[path])
	}
	for _, path := range granted {
		l.sealAround(filepath.Dir(path))
	}
	l.addDir(spec.Dir)
	l.put(mount{Path: executable, Kind: bound, Source: self})
	if spec.Profile != "" {
		l.put(mount{Path: ProfileFolder, Kind: shared, Source: spec.Profile})
	}
	slices.SortStableFunc(l, func(a, b mount) int { return cmp.Compare(len(a.Path), len(b.Path)) })
	return l, nil
}

// put replaces an earlier mount at the same path.
func (l *layout) put(m mount) {
	*l = append(slices.DeleteFunc(*l, func(earlier mount) bool { return earlier.Path == m.Path }), m)
}

func (l *layout) addSystem() {
	for _, path := range systemFolders {
		switch info, err := os.Lstat(path); {
		case err != nil:
		case info.IsDir():
			l.put(mount{Path: path, Kind: system, Source: path})
		default:
			l.put(mount{Path: path, Kind: link, Source: userpath.Real("", path)})
		}
	}
	for _, path := range systemExtras {
		if info, err := os.Lstat(path); err == nil && info.IsDir() {
			l.put(mount{Path: path, Kind: bound, Source: path})
		}
	}
}

// addAccount names a user whom only a directory service knows, as that is out of reach. D-Bus and LibreOffice do not start for a nameless one.
func (l *layout) addAccount(spec Spec) {
	const accounts = "/etc/passwd"
	if _, err := user.LookupId(strconv.Itoa(os.Getuid())); err == nil || userpath.Real("", accounts) != accounts {
		return
	}
	if known, err := os.ReadFile(accounts); err == nil {
		entry := fmt.Sprintf("%s:x:%d:%d::%s:/bin/sh\n", cmp.Or(os.Getenv("USER"), "user"), os.Getuid(), os.Getgid(), spec.Home)
		l.put(mount{Path: accounts, Kind: made, Content: append([]byte(entry), known...)})
	}
}

func (l *layout) addGranted(spec Spec) error {
	for _, path := range spec.Readable {
		switch info, err := os.Lstat(path); {
		case err != nil:
			return err
		case info.IsDir():
			l.put(mount{Path: path, Kind: readable, Source: path})
		case info.Mode().IsRegular():
			l.put(mount{Path: path, Kind: bound, Source: path})
		default:
			return fmt.Errorf("%s is neither a folder nor a plain file", path)
		}
	}
	for _, path := range spec.Writable {
		l.put(mount{Path: path, Kind: writable, Source: path})
	}
	return nil
}

// hide covers a path that would show. Programs expect to write to the hidden folders of a home, so those are scratch.
func (l *layout) hide(path string, inHome bool) {
	info, err := os.Lstat(path)
	switch {
	case err != nil || !l.holder(path).showsRealFiles() || info.Mode()&fs.ModeSymlink != 0:
	case !info.IsDir():
		l.put(mount{Path: path, Kind: made})
	case inHome:
		l.put(mount{Path: path, Kind: scratch})
	default:
		l.put(mount{Path: path, Kind: sealed})
	}
}

// isFree reports whether something can be made at path without touching a real folder or another mount.
func (l layout) isFree(path string) bool {
	holder := l.holder(path)
	ofTheKernel := slices.ContainsFunc([]string{"/proc", "/dev", "/sys"}, func(folder string) bool { return userpath.Within(path, folder) })
	return (holder.Kind == sealed || holder.Kind == scratch) && !ofTheKernel &&
		!slices.ContainsFunc(l, func(m mount) bool { return userpath.Within(m.Path, path) })
}

func (l *layout) addLink(path, target string) {
	if l.isFree(path) {
		l.put(mount{Path: path, Kind: link, Source: target})
	}
}

// addDir makes the folder in which commands start, if no mount brings it.
func (l *layout) addDir(dir string) {
	l.sealAround(dir)
	if l.isFree(dir) {
		l.put(mount{Path: dir, Kind: sealed})
	}
}

// sealAround makes a folder read-only that exists only to hold others. What is written
// beside a granted folder would otherwise seem to be saved, and end with the sandbox.
func (l *layout) sealAround(folder string) {
	holder := l.holder(folder)
	if holder.Kind != scratch || holder.Path == folder {
		return
	}
	below, _ := filepath.Rel(holder.Path, folder) // it lies below
	if top, _, _ := strings.Cut(below, "/"); !strings.HasPrefix(top, ".") {
		l.put(mount{Path: filepath.Join(holder.Path, top), Kind: sealed})
	}
}

// stagedAt is where the mount of that index is prepared for bubblewrap.
func stagedAt(index int) string { return filepath.Join(stagingFolder, strconv.Itoa(index)) }

// arguments are bubblewrap's, for the user and the group that reins has. They are all known to version 0.8.
func (l layout) arguments(uid, gid int) []string {
	args := []string{
		"--unshare-user", "--unshare-ipc", "--unshare-pid", "--unshare-net", "--unshare-uts", "--unshare-cgroup-try",
		"--uid", strconv.Itoa(uid), "--gid", strconv.Itoa(gid), "--cap-drop", "ALL", "--as-pid-1", "--new-session",
		"--proc", "/proc", "--dev", "/dev", "--chdir", "/",
	}
	sealing := []string{"--remount-ro", "/"}
	// Root needs no capability to change the kernel's settings there. Others must be able to write, to make namespaces as Chromium does.
	if uid == 0 {
		sealing = append(sealing, "--remount-ro", "/proc")
	}
	for i, m := range l {
		switch m.Kind {
		case system, readable, bound, made:
			args = append(args, "--ro-bind", stagedAt(i), m.Path)
		case writable, shared:
			args = append(args, "--bind", stagedAt(i), m.Path)
		case link:
			args = append(args, "--symlink", m.Source, m.Path)
		case scratch:
			args = append(args, "--tmpfs", m.Path)
		case sealed:
			args = append(args, "--tmpfs", m.Path)
			sealing = append(sealing, "--remount-ro", m.Path)
		}
	}
	return slices.Concat(args, sealing, []string{"--", executable, initArg})
}
