// Package fleet joins daemons through NATS JetStream, which supplies the queue
// and the durable state. Each member can queue tasks, and is a worker too.
package fleet

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"reins/agent"
	"reins/control"
	"reins/control/userpath"
	"reins/hitl"
	"reins/store"
	"reins/store/config"
)

const (
	// callLimit bounds each exchange with the server.
	callLimit = 2 * time.Second
	retryGap  = 200 * time.Millisecond
)

// Options are what a member needs from its daemon.
type Options struct {
	config.Fleet
	Home   config.Home
	Runner *agent.Runner
	Store  *store.Store
	// OnUnconfirmed is told who did not confirm a stop of this member's tasks.
	OnUnconfirmed func(names []string)
}

// Member is one daemon's part in a fleet.
type Member struct {
	Options
	instanceID string
	keys       keyPair
	ceiling    []hitl.Scope
	conn       *nats.Conn
	js         jetstream.JetStream
	// ctx ends as a shutdown begins, and connected once the fleet has been told of it.
	ctx, connected  context.Context
	end, disconnect context.CancelFunc
	working         sync.WaitGroup

	// joined is closed once bucket and stream are set.
	joined chan struct{}
	bucket jetstream.KeyValue
	stream jetstream.Stream
	faults faults
	// reconnected fires at each new connection, when every watch must begin again.
	reconnected broadcast

	worker     worker
	view       view
	outbox     outbox
	latestStop atomic.Pointer[ownStop] // nil until the first
}

// Join checks the settings, and goes on trying the server for as long as it takes.
func Join(o Options) (m *Member, err error) {
	if o.Name == "" {
		host, _ := os.Hostname() // without one, the name is refused below
		o.Name, _, _ = strings.Cut(strings.ToLower(host), ".")
	}
	for _, file := range []*string{&o.Creds, &o.CA, &o.Cert, &o.Key} {
		*file = userpath.Expand(*file)
	}
	m = &Member{Options: o, instanceID: rand.Text(), joined: make(chan struct{})}
	if err := m.checkSettings(); err != nil {
		return nil, fmt.Errorf("fleet: %w", err)
	}
	m.keys, err = loadKeyPair(o.Home)
	if err != nil {
		return nil, fmt.Errorf("fleet: %w", err)
	}
	m.ctx, m.end = context.WithCancel(context.Background())
	m.connected, m.disconnect = context.WithCancel(context.Background())
	m.worker.init(m)
	m.view.init(m.Name, m.keys)
	m.outbox.init(o.Home)
	m.conn, err = nats.Connect(o.URL, m.connectOptions()...)
	if err != nil {
		return nil, fmt.Errorf("fleet: %w", err)
	}
	m.js, err = jetstream.New(m.conn, jetstream.WithDefaultTimeout(callLimit))
	if err != nil {
		m.conn.Close()
		return nil, err
	}
	if m.outbox.stopping.IsSet() {
		m.StopOwn()
	}
	m.working.Go(m.work)
	return m, nil
}

func (m *Member) checkSettings() error {
	err := checkName("the name", m.Name)
	for _, label := range m.Labels {
		err = cmp.Or(err, checkName("a label", label))
	}
	for _, operator := range m.Operators {
		err = cmp.Or(err, checkName("an operator", operator))
	}
	for _, text := range m.Allow {
		scope, fault := hitl.ParseScope(text, "")
		m.ceiling, err = append(m.ceiling, scope), cmp.Or(err, fault)
	}
	if m.Creds != "" {
		_, fault := os.Stat(m.Creds)
		err = cmp.Or(err, fault)
	}
	return err
}

func (m *Member) connectOptions() []nats.Option {
	note := func(_ *nats.Conn, err error) {
		if err != nil {
			_ = m.faults.note(connecting, err)
		}
	}
	options := []nats.Option{
		nats.Name(m.Name), nats.CustomInboxPrefix(inboxPrefix + m.Name),
		nats.RetryOnFailedConnect(true), nats.MaxReconnects(-1), nats.IgnoreAuthErrorAbort(),
		nats.ReconnectWait(retryGap), nats.ReconnectJitter(retryGap, retryGap),
		nats.PingInterval(callLimit), nats.MaxPingsOutstanding(3),
		// A write that has timed out must not arrive later.
		nats.ReconnectBufSize(-1),
		nats.DisconnectErrHandler(note), nats.ReconnectErrHandler(note),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { m.faults.noteServerError(err) }),
		nats.ConnectHandler(func(*nats.Conn) { m.faults.noteConnected() }),
		nats.ReconnectHandler(func(*nats.Conn) {
			m.faults.noteConnected()
			m.reconnected.notify()
		}),
	}
	if m.Creds != "" {
		options = append(options, nats.UserCredentials(m.Creds))
	}
	if m.CA != "" {
		options = append(options, nats.RootCAs(m.CA))
	}
	if m.Cert+m.Key != "" {
		options = append(options, nats.ClientCert(m.Cert, m.Key))
	}
	return options
}

const inboxPrefix = "_INBOX_"

func (m *Member) work() {
	if m.retry(m.ctx, joining, m.setUp) != nil {
		return
	}
	close(m.joined)
	m.working.Go(m.worker.sendHeartbeats)
	m.working.Go(m.trackSent)
	m.worker.takeJobs()
}

// note records how a try went. With no connection every try fails, so that is recorded once, under its own cause.
func (m *Member) note(activity string, err error) error {
	if err != nil && !m.conn.IsConnected() {
		return m.faults.note(connecting, cmp.Or(m.conn.LastError(), m.whyDisconnected()))
	}
	return m.faults.note(activity, err)
}

func (m *Member) whyDisconnected() error {
	return cmp.Or(m.faults.latest(connecting), m.conn.LastError(), errNoAnswerYet)
}

var errNoAnswerYet = errors.New("it has not answered yet")

// retry repeats step until it works or ctx ends.
func (m *Member) retry(ctx context.Context, activity string, step func(context.Context) error) error {
	for {
		limited, cancel := context.WithTimeout(ctx, callLimit)
		err := m.note(activity, step(limited))
		cancel()
		if err == nil {
			return nil
		}
		if err := control.Sleep(ctx, retryGap); err != nil {
			return err
		}
	}
}

// checkVersion refuses a server whose consumers have another API. A version that cannot be read gets its chance.
func checkVersion(version string) error {
	const oldestMajor, oldestMinor = 2, 9
	var major, minor int
	_, err := fmt.Sscanf(version, "%d.%d", &major, &minor)
	if err == nil && cmp.Or(major-oldestMajor, minor-oldestMinor) < 0 {
		return fmt.Errorf("it is nats-server %s, and reins needs %d.%d or later", version, oldestMajor, oldestMinor)
	}
	return nil
}

// setUp leaves a stream or a bucket that is there as its administrator made it.
func (m *Member) setUp(ctx context.Context) (err error) {
	if err := checkVersion(m.conn.ConnectedServerVersion()); err != nil {
		return err
	}
	m.stream, err = m.js.Stream(ctx, streamName)
	if errors.Is(err, nats.ErrNoResponders) || errors.Is(err, jetstream.ErrJetStreamNotEnabled) || errors.Is(err, jetstream.ErrJetStreamNotEnabledForAccount) {
		return fmt.Errorf("turn JetStream on in its settings (%w)", err)
	}
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		m.stream, err = m.js.CreateStream(ctx, jetstream.StreamConfig{Name: streamName, Subjects: []string{"reins.task.*.*"}, Retention: jetstream.WorkQueuePolicy, MaxAge: waitsFor})
	}
	if err != nil {
		return err
	}
	m.bucket, err = m.js.KeyValue(ctx, bucketName)
	if errors.Is(err, jetstream.ErrBucketNotFound) {
		m.bucket, err = m.js.CreateKeyValue(ctx, jetstream.KeyValueConfig{Bucket: bucketName, TTL: keptFor})
	}
	if err != nil {
		return err
	}
	if _, err := m.ask(ctx, m.Name, order{Do: doPing}); err == nil {
		return fmt.Errorf("another daemon is in the fleet as %q: give this one another --name", m.Name)
	}
	if err := m.findSent(ctx); err != nil {
		return err
	}
	return m.worker.setUp(ctx)
}

func (m *Member) targets() []string { return sortedSet([]string{m.Name, Any}, m.Labels) }

func sortedSet(lists ...[]string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(lists...))))
}

// Problem says why this member cannot do its part just now, or is nil.
func (m *Member) Problem() error {
	if err := m.checkConnected(); err != nil {
		return err
	}
	if faults := m.faults.String(); faults != "" {
		return errors.New(m.Name + " " + faults)
	}
	return nil
}

// checkConnected says why the fleet cannot be reached.
func (m *Member) checkConnected() error {
	cause := m.whyDisconnected()
	if m.conn.IsConnected() {
		select {
		case <-m.joined:
			return nil
		default:
			cause = cmp.Or(m.faults.latest(joining), errNoAnswerYet)
		}
	}
	return &agent.Refusal{Kind: agent.NotNow, Err: fmt.Errorf("the fleet's server cannot be used: %w", cause)}
}

// ready gives a daemon that has just started a moment to join.
func (m *Member) ready(ctx context.Context) error {
	select {
	case <-m.joined:
	case <-ctx.Done():
	case <-time.After(callLimit / 4):
	}
	return m.checkConnected()
}

// StopTaking comes before the runs are stopped for a shutdown.
func (m *Member) StopTaking() { m.end() }

// Leave comes after the runs have been stopped. It waits a moment to tell the fleet how they ended, and for a stop that is on its way.
func (m *Member) Leave() {
	m.end()
	m.AwaitStop()
	m.working.Wait()
	m.disconnect()
	m.conn.Close()
}

// broadcast wakes all who wait on it at each notify. Its zero value is ready.
type broadcast struct {
	mu   sync.Mutex
	next chan struct{}
}

func (c *broadcast) wait() <-chan struct{} {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.next == nil {
		c.next = make(chan struct{})
	}
	return c.next
}

func (c *broadcast) notify() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.next != nil {
		close(c.next)
		c.next = nil
	}
}
