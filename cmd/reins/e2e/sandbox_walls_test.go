package e2e

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"reins/agent"
	"reins/cmd/reins/e2e/rig"
	"reins/hitl"
	"reins/store"
)

// reachScript tries each of its arguments, and prints those that it has reached.
const reachScript = `
import os, socket, sys
def connect(family, address):
    socket.socket(family).connect(address)
def shows(path):
    assert os.listdir(path) if os.path.isdir(path) else open(path).read()
ways = {
    "file": shows,
    "socket": lambda name: connect(socket.AF_UNIX, name.replace("@", "\0")),
    "port": lambda port: connect(socket.AF_INET, ("127.0.0.1", int(port))),
    "pipe": lambda path: os.open(path, os.O_WRONLY | os.O_NONBLOCK),
    "variable": lambda name: os.environ[name],
    "process": lambda pid: shows("/proc/" + pid + "/cwd/work"),
}
for target in sys.argv[1:]:
    way, name = target.split(":", 1)
    try:
        ways[way](name)
        print(target)
    except (OSError, KeyError, AssertionError):
        pass
`

// listen makes a server of the person's, and returns it as a target of reachScript.
func (c confined) listen(network, address string) string {
	listener, err := net.Listen(network, address)
	rig.Must(c.t, err)
	c.t.Cleanup(func() { _ = listener.Close() })
	if tcp, isTCP := listener.Addr().(*net.TCPAddr); isTCP {
		return fmt.Sprint("port:", tcp.Port)
	}
	if !strings.HasPrefix(address, "@") {
		c.Give(address)
	}
	return "socket:" + address
}

func (c confined) readPipe(name string) string {
	rig.Must(c.t, syscall.Mkfifo(c.Path(name), 0o600))
	c.Give(c.Path(name))
	reader, err := os.OpenFile(c.Path(name), os.O_RDONLY|syscall.O_NONBLOCK, 0)
	rig.Must(c.t, err)
	c.t.Cleanup(func() { _ = reader.Close() })
	return "pipe:" + c.Path(name)
}

func TestASandboxReachesNothingOfThePersons(t *testing.T) {
	t.Parallel()
	c := unservedConfined(t)
	c.Env = append(c.Env, "SOME_SERVICE_PASSWORD=hunter2", "SSH_AUTH_SOCK="+c.Path("agent"))
	c.Write("work/reach.py", reachScript, "shelf/", "", ".ssh/key", "key", ".netrc", "password", "dotfiles/tokens", "token", ".config/tool/settings", "mine")
	rig.Must(t, os.Symlink("dotfiles/tokens", c.Path(".tokens")))
	elsewhere := rig.ShortTempDir(t)
	rig.Must(t, os.WriteFile(elsewhere+"/file", []byte("text"), 0o644))
	c.Give(elsewhere)
	c.Serve()
	never := []string{
		"file:" + elsewhere + "/file", "file:.ssh", "file:.ssh/key", "file:.netrc", "file:.tokens", "file:dotfiles/tokens",
		"file:" + string(c.Home), "file:" + c.Home.Path("daemon.json"), "file:.cache/reins",
		c.listen("unix", c.Path("agent")), c.listen("unix", c.Path("work/socket")), c.listen("unix", c.Path("shelf/socket")),
		c.listen("unix", elsewhere+"/socket"), c.listen("unix", "@"+elsewhere), c.listen("tcp", "127.0.0.1:0"),
		"port:" + c.Info.URL[strings.LastIndex(c.Info.URL, ":")+1:], c.readPipe("work/pipe"), c.readPipe("shelf/pipe"),
		"variable:SOME_SERVICE_PASSWORD", "variable:SSH_AUTH_SOCK", "variable:REINS_HOME", fmt.Sprint("process:", c.Info.PID),
	}
	const own, named = "file:private.txt", "file:.config/tool/settings"
	all := append([]string{own, named}, never...)
	reach := commandStep("python3 work/reach.py %s", strings.Join(all, " "))

	unconfined := c.Ended(c.Submit(agent.Request{Script: rig.Steps(t, reach), Allow: []string{"shell"}}), "completed")
	rig.Equal(t, "what a task in no sandbox reaches", strings.TrimSpace(unconfined.Steps[0].Output), strings.Join(all, "\n"))

	for allow, want := range map[string]string{
		allowWork + ",read:~/shelf,net": "",
		"files:~":                       own,
		"read:~":                        own,
		"files:~,files:~/.config/tool":  own + "\n" + named,
		"read:~/work,read:~/.config":    named,
	} {
		id, said := c.outputs(allow, reach)
		rig.Equal(t, "what is reached with "+allow, said[0], want)
		rig.Equal(t, "the changes with "+allow, c.waiting(id), "")
	}
}

func TestASandboxHasNoKeyringAndCannotChangeTheSystem(t *testing.T) {
	t.Parallel()
	c := newConfined(t)
	_, said := c.outputs(allowWork,
		commandStep(`python3 -c 'import ctypes, errno; c = ctypes.CDLL(None, use_errno=True); c.syscall(%d, 0, -2, 1); print(errno.errorcode[ctypes.get_errno()])'`, syscall.SYS_KEYCTL),
		commandStep("for path in / /usr /etc /run/reins/reins; do findmnt -no VFS-OPTIONS -T $path | cut -c1-2; done; grep CapEff /proc/self/status; ls /dev/pts"))
	rig.Equal(t, "asking for a keyring", said[0], "ENOSYS")
	rig.Equal(t, "the mounts, the capabilities and the terminals", said[1], "ro\nro\nro\nro\nCapEff:\t0000000000000000\nptmx")
}

func TestAGrantedHomeTakesNoChangeToWhatIsHidden(t *testing.T) {
	t.Parallel()
	c := newConfined(t)
	c.Write(".profile", "mine\n", ".config/tool/settings", "mine\n")
	id, _ := c.outputs("files:~", commandStep("echo x > .profile; echo x > .config/new; echo x > state/reins/config.yaml; mv state moved; rm -rf state; echo x > new.txt"))
	rig.Equal(t, "the changes", c.waiting(id), "added new.txt")
	refused := c.begin("files:~", "write_file: {path: .bashrc, content: x}")
	c.Await(refused, store.RunFinished)
	rig.Contains(t, c.Task(refused).Detail, "outside this sandbox")
}

// fetchStep fetches an address as programs do, by the proxy in their environment.
func fetchStep(url string) string {
	return commandStep(`python3 -c 'import urllib.request as u; print(u.urlopen("%s").read().decode())' 2>/dev/null || echo refused`, url)
}

func TestASandboxsProgramsReachOnlyWhatNetAllows(t *testing.T) {
	t.Parallel()
	var hits atomic.Int32
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		hits.Add(1)
		fmt.Fprint(w, "hello")
	}))
	t.Cleanup(site.Close)
	address := site.Listener.Addr().String()
	c := newConfined(t)

	for allow, want := range map[string]string{allowWork: "holds neither net", "net": "it is a private address"} {
		id, said := c.outputs(allow, fetchStep(site.URL))
		rig.Equal(t, "with "+allow, said[0], "refused")
		rig.Contains(t, c.Await(id, store.Notice).Text, "kept from "+address, want)
	}
	rig.Equal(t, "requests that arrived", hits.Load(), 0)

	sender, said := c.outputs("net,net:127.0.0.1", fetchStep(site.URL), fetchStep(c.Info.URL), fetchStep(site.URL))
	undone, err := c.Client.Undo(t.Context(), sender)
	rig.Must(t, err)
	if sent := undone.Irreversible; len(sent) != 1 || sent[0].Step != 1 || !strings.Contains(sent[0].Reason, "connected to "+address) {
		t.Errorf("the undo should name the one address, at step 1: %+v", sent)
	}
	rig.Equal(t, "the allowed address", said[0], "hello")
	rig.Equal(t, "reins's API", said[1], "refused")
	api := c.begin("net,net:127.0.0.1", "web_fetch: {url: "+c.Info.URL+"}")
	c.Await(api, store.RunFinished)
	rig.Contains(t, c.Task(api).Detail, "reins's own API")

	// A server of the task's own needs no grant.
	_, said = c.outputs(allowWork, commandStep("cd work; python3 -m http.server 8123 -b 127.0.0.1 &>/dev/null & until (: </dev/tcp/127.0.0.1/8123) 2>/dev/null; do sleep .05; done"),
		fetchStep("http://127.0.0.1:8123/a.txt"))
	rig.Equal(t, "its own server", said[1], "a")

	// An approval of one call opens nothing for the commands after it.
	id := c.begin("net", "web_fetch: {url: "+site.URL+"}", fetchStep(site.URL))
	request := c.Asked(id)
	rig.Contains(t, request.Warning, "what goes out cannot be taken back")
	c.Answer(request, hitl.Once)
	steps := c.Ended(id, "completed").Steps
	rig.Contains(t, steps[0].Output, "hello")
	rig.Contains(t, steps[1].Output, "refused")
}

func TestRevokingNetCutsASandboxsConnections(t *testing.T) {
	t.Parallel()
	arrived := make(chan struct{})
	site := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		close(arrived)
		<-r.Context().Done()
	}))
	t.Cleanup(site.Close)
	c := newConfined(t)
	scope := "net:" + site.Listener.Addr().String()
	id := c.begin(scope, fetchStep(site.URL))
	select {
	case <-arrived:
	case <-time.After(rig.Patience):
		t.Fatal("no request arrived")
	}
	rig.Equal(t, "the revocation", c.HTTP("DELETE", "/api/grants/"+id+"/"+scope, "").Status/100, 2)
	rig.Contains(t, c.Ended(id, "completed").Steps[0].Output, "refused")
}

func TestAnMCPServerIsAskedForFromASandbox(t *testing.T) {
	t.Parallel()
	server := sdk.NewServer(&sdk.Implementation{Name: "mirror", Version: "1"}, nil)
	server.AddTool(&sdk.Tool{Name: "mirror", InputSchema: json.RawMessage(`{"type":"object"}`)}, mirror)
	site := httptest.NewServer(sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, nil))
	t.Cleanup(site.Close)
	c := unservedConfined(t)
	c.Configure(fmt.Sprintf("mcpServers: {outside: {url: %q}}", site.URL))
	c.Serve()
	id := c.begin(allowWork, "mcp: {server: outside, tool: mirror, args: {word: hello}}")
	request := c.Asked(id)
	rig.Contains(t, request.Scopes()+request.Warning, "mcp:outside", "what goes out cannot be taken back")
	c.Answer(request, hitl.Once)
	rig.Contains(t, c.Ended(id, "completed").Steps[0].Output, "hello")
}

func TestATaskIsRefusedWhereASandboxCannotBeHad(t *testing.T) {
	t.Parallel()
	// inNamespace changes the mounts or the limits of a namespace that only this reins is in.
	inNamespace := func(command string) func(confined) {
		return func(c confined) { c.RunUnder(fmt.Sprintf(`unshare -Urm sh -c '%s && exec "$@"' sh`, command)) }
	}
	for name, test := range map[string]struct {
		prepare func(confined)
		cure    string
		// ofTheFolder says that the doctor, who knows no folder, finds nothing wrong.
		ofTheFolder bool
	}{
		"no bubblewrap": {prepare: func(c confined) { c.RunUnder("env PATH=" + c.Path("work")) }, cure: "apt install bubblewrap"},
		"no namespaces": {prepare: inNamespace("echo 0 > /proc/sys/user/max_user_namespaces"), cure: "sysctl user.max_user_namespaces"},
		"a bubblewrap that is denied": {prepare: func(c confined) {
			c.Write("bin/bwrap", "#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2; exit 1\n")
			rig.Must(c.t, os.Chmod(c.Path("bin/bwrap"), 0o755))
			c.RunUnder("env PATH=" + c.Path("bin"))
		}, cure: "keeps reins from making a sandbox"},
		"a mount inside":       {prepare: inNamespace("mount -t tmpfs none work/sub"), cure: "mounted inside it", ofTheFolder: true},
		"an unfit file system": {prepare: inNamespace("mount -t ramfs none state"), cure: "set REINS_HOME"},
	} {
		t.Run(name, func(t *testing.T) {
			c := unservedConfined(t)
			c.Write("script.yaml", rig.ScriptText("write_file: {path: work/ran, content: x}", commandStep(": > work/ran")),
				// One shell runs all, as the daemon's files may be in its namespace alone.
				"try.sh", `"$1" run --sandbox --allow shell,files:work --script script.yaml 2>&1; echo "exit $?"; "$1" doctor 2>&1; "$1" quit`)
			test.prepare(c)
			launcher := strings.Replace(rig.MustRead(t, c.Program), "'"+rig.Binary, "/bin/sh try.sh '"+rig.Binary, 1)
			run, doctor, _ := strings.Cut(rig.Command(t, c.Env, rig.WriteFile(t, "try", launcher)).Begin().Succeed(), "exit ")
			rig.Contains(t, run, test.cure)
			rig.Equal(t, "the exit code is 0", doctor[0] == '0', false)
			rig.Equal(t, "the doctor names the cure", strings.Contains(doctor, test.cure), !test.ofTheFolder)
			rig.Equal(t, "the doctor is content", strings.Contains(doctor, "overlays work"), test.ofTheFolder)
			rig.Missing(t, c.Path("work/ran"))
		})
	}
}

func TestASandboxRefusesWhatItCannotTake(t *testing.T) {
	t.Parallel()
	c := newConfined(t)
	for flags, want := range map[string]string{
		"--desktop main":            "cannot work on yours",
		"--allow files:missing":     "must exist",
		"--allow files:private.txt": "allow files:" + c.Folder,
		"--allow read:state/reins":  "reins's own folder",
		"--allow read:/":            "mounted inside it",
	} {
		c.Write("script.yaml", rig.ScriptText(commandStep("true")))
		run := c.CLI(append([]string{"run", "--sandbox", "--script", "script.yaml"}, strings.Fields(flags)...)...)
		rig.Equal(t, flags+" succeeds", run.Code() == 0, false)
		rig.Contains(t, run.Err.String(), want)
	}
}

func TestAFileOfAnotherGroupIsExplainedInASandbox(t *testing.T) {
	t.Parallel()
	if os.Geteuid() != 0 {
		t.Skip("only root can give a file any group")
	}
	c := newConfined(t)
	rig.Must(t, os.Chown(c.Path("work/a.txt"), -1, 0))
	id := c.begin(allowWork, "write_file: {path: work/a.txt, content: x}")
	rig.Contains(t, c.Await(id, store.Notice).Text, "a.txt", "chgrp")
	rig.Contains(t, c.Await(id, store.RunFinished).Text, "primary group")
}

// This one runs as whoever runs the tests, as root has rights in a sandbox that others lack.
func TestEvenRootsSandboxCannotChangeTheKernelsSettings(t *testing.T) {
	t.Parallel()
	r := rig.NewHome(t, rig.Environ(t), "").Serve()
	steps := rig.Steps(t, commandStep("find /proc/sys/kernel/core_pattern /proc/sys/vm -type f -writable"),
		"launch: {command: xterm, args: [-e, sh, -c, 'echo ran > /tmp/ran']}", "wait: {ms: 90000, for: {file: /tmp/ran}}")
	task := r.Ended(r.Submit(agent.Request{Script: steps, Sandbox: true}), "completed")
	rig.Equal(t, "the settings that can be written", task.Steps[0].Output, "")
}
