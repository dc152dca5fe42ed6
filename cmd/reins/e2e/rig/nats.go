package rig

import (
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
)

// NATS is a real server on loopback, set up as the manual says.
type NATS struct {
	// CA is the file that vouches for its certificate.
	CA       string
	settings string
	storeDir string
	port     int
	// program is empty for the current release, which runs inside the test.
	program string
	stop    func()
	t       testing.TB
}

// DebianNATS is the server of Debian's package, which is older than the one that the tests link.
const DebianNATS = "/usr/sbin/nats-server"

// StartNATS has a user for each name, whose password is Password. It runs the program that REINS_NATS names, if that is set.
func StartNATS(t testing.TB, names ...string) *NATS {
	return StartNATSProgram(t, os.Getenv("REINS_NATS"), names...)
}

// StartNATSProgram is StartNATS with a given server.
func StartNATSProgram(t testing.TB, program string, names ...string) *NATS {
	_, manual, _ := strings.Cut(ReadFile("../../../docs/fleet.md"), "```text\n")
	manual, _, _ = strings.Cut(manual, "```")
	head, rest, _ := strings.Cut(manual, "users: [\n")
	user, _, _ := strings.Cut(rest, "\n]}")
	var users []string
	for _, name := range names {
		users = append(users, strings.NewReplacer("lab-1", name, "PASSWORD", Password).Replace(user))
	}
	// The standard library has a certificate for 127.0.0.1 at hand.
	borrowed := httptest.NewTLSServer(nil)
	borrowed.Close()
	key, err := x509.MarshalPKCS8PrivateKey(borrowed.TLS.Certificates[0].PrivateKey)
	Must(t, err)
	n := &NATS{t: t, program: program, port: server.RANDOM_PORT, CA: WriteFile(t, "server.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: borrowed.Certificate().Raw})))}
	n.storeDir = t.TempDir()
	head = strings.NewReplacer("/var/lib/nats", n.storeDir, "/etc/nats/server.pem", n.CA,
		"/etc/nats/server.key", WriteFile(t, "server.key", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})))).Replace(head)
	n.settings = WriteFile(t, "nats.conf", head+"users: [\n"+strings.Join(users, "\n")+"\n]}\n")
	n.Start()
	t.Cleanup(n.Stop)
	return n
}

// Password is every user's.
const Password = "a-password-for-tests"

// Start starts the server, on the port and with the data that it had before.
func (n *NATS) Start() {
	if n.program != "" {
		n.startProgram()
		return
	}
	options, err := server.ProcessConfigFile(n.settings)
	Must(n.t, err)
	options.Host, options.Port, options.NoSigs, options.NoLog = "127.0.0.1", n.port, true, true
	running, err := server.NewServer(options)
	Must(n.t, err)
	running.Start()
	n.stop = func() { running.Shutdown(); running.WaitForShutdown() }
	Eventually(n.t, "the NATS server", func() bool { return running.ReadyForConnections(Patience) })
	n.port = running.Addr().(*net.TCPAddr).Port
}

var listeningOn = regexp.MustCompile(`(?s)client connections on 127\.0\.0\.1:(\d+).*Server is ready`)

func (n *NATS) startProgram() {
	running := Command(n.t, nil, n.program, "--config", n.settings, "--addr", "127.0.0.1", "--port", strconv.Itoa(n.port)).Begin()
	n.stop = running.End
	Eventually(n.t, "the NATS server", func() bool { return running.Exited() || listeningOn.MatchString(running.Err.String()) })
	if running.Exited() {
		n.t.Fatalf("the NATS server did not start: %s", running.Err)
	}
	n.port, _ = strconv.Atoi(listeningOn.FindStringSubmatch(running.Err.String())[1])
}

// Stop ends it.
func (n *NATS) Stop() { n.stop() }

// Restart starts it again with one piece of its settings replaced.
func (n *NATS) Restart(setting, replacement string) {
	n.Stop()
	settings := MustRead(n.t, n.settings)
	Contains(n.t, settings, setting)
	Must(n.t, os.WriteFile(n.settings, []byte(strings.ReplaceAll(settings, setting, replacement)), 0o600))
	n.Start()
}

// FilesWith lists the files of the server's store that hold text.
func (n *NATS) FilesWith(text string) (paths []string) {
	// The server removes files as it goes, and those hold nothing.
	_ = filepath.WalkDir(n.storeDir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && strings.Contains(ReadFile(path), text) {
			paths = append(paths, strings.TrimPrefix(path, n.storeDir))
		}
		return nil
	})
	return paths
}

// URL is how a user reaches it.
func (n *NATS) URL(name string) string { return urlOf(name, n.port) }

func urlOf(name string, port int) string {
	return (&url.URL{Scheme: "tls", User: url.UserPassword(name, Password), Host: fmt.Sprint("127.0.0.1:", port)}).String()
}

// Link is a way to the server that can fall silent, as a pulled cable does.
type Link struct {
	URL       string
	cut, held atomic.Bool
}

// Link returns one for a user.
func (n *NATS) Link(name string) *Link {
	listener, err := new(net.ListenConfig).Listen(n.t.Context(), "tcp", "127.0.0.1:0")
	Must(n.t, err)
	n.t.Cleanup(func() { _ = listener.Close() })
	l, address := &Link{URL: urlOf(name, listener.Addr().(*net.TCPAddr).Port)}, fmt.Sprint("127.0.0.1:", n.port)
	go func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			go l.carry(near, address)
		}
	}()
	return l
}

func (l *Link) carry(near net.Conn, address string) {
	defer near.Close()
	far, err := net.Dial("tcp", address)
	if err != nil {
		return
	}
	defer far.Close()
	var once sync.Once
	ended := make(chan struct{})
	for _, way := range [][2]net.Conn{{near, far}, {far, near}} {
		go func() {
			_, _ = io.Copy(gated{way[0], l}, way[1])
			once.Do(func() { close(ended) })
		}()
	}
	<-ended
}

// Cut has the link drop all that it is given, or carry it again.
func (l *Link) Cut(cut bool) { l.cut.Store(cut) }

// Hold has the link keep back all that it is given, as a congested one does, or pass it on.
func (l *Link) Hold(held bool) { l.held.Store(held) }

type gated struct {
	io.Writer
	link *Link
}

func (g gated) Write(data []byte) (int, error) {
	for g.link.held.Load() {
		time.Sleep(time.Millisecond)
	}
	if g.link.cut.Load() {
		return len(data), nil
	}
	return g.Writer.Write(data)
}
