package fleet

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"reins/agent"
	"reins/hitl"
	"reins/store"
	"reins/ui/fleet/fleetinfo"
)

// A message says nothing of its sender. So every subject and key that a member
// writes has that member's name in it, where the server's permissions
// vouch for it. Only claims are open to all.
//
//	reins.task.CALLER.TARGET    a job, in the stream
//	reins.ask.CALLER.WORKER     an order; WORKER may be "all"
//	reins.queued.CALLER         that there is a new one, and its target
//	task.CALLER.ID.TURN         that a job was queued
//	stop.CALLER.ID.TURN         a stop of one turn
//	stopall.CALLER.SEQUENCE     a stop of all jobs up to that one in the stream
//	stopown.CALLER.SEQUENCE     the same, for only the jobs that the caller queued
//	claim.ID.TURN               who runs it
//	worker.NAME                 a heartbeat, with the member's public key
//	result.WORKER.ID.TURN       how it ended
const (
	streamName = "REINS_TASKS"
	bucketName = "reins"
	// Any is the target that every worker serves, and all the one that every worker hears.
	Any, all = "any", "all"

	// A job ends before any stop of it can.
	keptFor  = 30 * 24 * time.Hour
	waitsFor = keptFor - 24*time.Hour
	// stopValue tells a flag from an answer that the server was tricked into publishing there.
	stopValue = "stop"
)

var validName = regexp.MustCompile(`^[a-z0-9][a-z0-9-]{0,62}$`)

func checkName(what, name string) error {
	if !validName.MatchString(name) || name == Any || name == all {
		return fmt.Errorf("%s must be of small letters, digits and dashes, and neither %s nor %s: %q is not", what, Any, all, name)
	}
	return nil
}

func join(parts ...string) string { return strings.Join(parts, ".") }

// turn is one run of a task.
type turn struct {
	ID   string `json:"id"`
	Turn int    `json:"turn"`
}

func (t turn) key() string { return join(t.ID, strconv.Itoa(t.Turn)) }

// These are what a turn's envelopes are sealed for.
func (t turn) jobPurpose() string  { return join("reins.job", t.key()) }
func (t turn) textPurpose() string { return join("reins.words", t.key()) }

func turnOf(parts []string) (t turn, valid bool) {
	if len(parts) != 2 {
		return t, false
	}
	number, err := strconv.Atoi(parts[1])
	return turn{ID: parts[0], Turn: number}, err == nil && fleetinfo.IsTask(parts[0])
}

// ownerOf returns a task's submitter. The ID begins with that name, so that nobody can come to own another's.
func ownerOf(id string) string {
	owner, _, _ := strings.Cut(id, "_")
	return owner
}

// mayControl is the one rule of ownership.
func mayControl(caller, id, worker string, operators []string) bool {
	return caller == ownerOf(id) || caller == worker || slices.Contains(operators, caller)
}

// bulkStop is a stop of all jobs up to a sequence number: those that its caller may control, or only those that it queued.
type bulkStop struct {
	caller  string
	ownOnly bool
}

func (s bulkStop) flag(upTo uint64) string {
	kind := "stopall"
	if s.ownOnly {
		kind = "stopown"
	}
	return join(kind, s.caller, strconv.FormatUint(upTo, 10))
}

func bulkStopOf(flag []string) (s bulkStop, upTo uint64, valid bool) {
	if len(flag) != 3 || flag[0] != "stopall" && flag[0] != "stopown" {
		return s, 0, false
	}
	upTo, err := strconv.ParseUint(flag[2], 10, 64)
	return bulkStop{caller: flag[1], ownOnly: flag[0] == "stopown"}, upTo, err == nil
}

// isFor reports whether the stop covers that member's jobs. It does not check the caller's rights.
func (s bulkStop) isFor(queuedBy string) bool { return !s.ownOnly || s.caller == queuedBy }

// job is a message of the stream: a task's first turn, or a later one.
type job struct {
	turn
	content
	// Sealed, unless it is nil, has the real content.
	Sealed *envelope `json:"sealed,omitempty"`
}

type content struct {
	Request  *agent.Request  `json:"request,omitempty"`
	FollowUp *agent.FollowUp `json:"follow_up,omitempty"`
}

// decodeWhole refuses a field that this version does not know. It may be a limit that the task's submitter relies on.
func decodeWhole[T job | content](data io.Reader, value *T) error {
	decoder := json.NewDecoder(data)
	decoder.DisallowUnknownFields()
	return decoder.Decode(value)
}

func (c content) matches(t turn) bool {
	return t.Turn == 1 && c.Request != nil || t.Turn > 1 && c.FollowUp != nil
}

// queued is what all members are told of a job. Of the task's text it has only the title.
type queued struct {
	storedText
	On       string `json:"on"`
	Sequence uint64 `json:"sequence"` // 0 until it is in the stream
	// Readers are those for whom the job is sealed; nil if it is not.
	Readers []string `json:"readers,omitempty"`
}

type result struct {
	Status store.Status `json:"status"`
	Reason string       `json:"reason,omitempty"`
	storedText
}

type claim struct {
	Worker string `json:"worker"`
	// InstanceID is new at each start of a daemon.
	InstanceID string `json:"life"`
}

type heartbeat struct {
	InstanceID string       `json:"life"`
	Key        publicKey    `json:"key,omitempty"`
	Labels     []string     `json:"labels,omitempty"`
	Allow      []hitl.Scope `json:"allow,omitempty"`
	Operators  []string     `json:"operators,omitempty"`
	Sandbox    bool         `json:"sandbox,omitempty"`
	Suspended  bool         `json:"suspended,omitempty"`
	Problem    string       `json:"problem,omitempty"`
	Left       bool         `json:"left,omitempty"`
	Run        *liveRun     `json:"run,omitempty"`
}

type liveRun struct {
	turn
	Status store.Status `json:"status"`
	storedText
}

// The things that an order can ask for.
const (
	doStop    = "stop"
	doStopAll = "stop-all"
	doStopOwn = "stop-own"
	doPause   = "pause"
	doResume  = "resume"
	doAnswer  = "answer"
	doSay     = "say"
	doShow    = "show"
	doCall    = "call"
	doMore    = "more"
	doKey     = "key"
	doPing    = "ping"
)

type order struct {
	Do string `json:"do"`
	turn
	Sequence uint64        `json:"sequence,omitempty"`
	Approval string        `json:"approval,omitempty"`
	Decision hitl.Decision `json:"decision,omitempty"`
	Text     string        `json:"text,omitempty"`
	// Brief asks to be shown a task without its steps.
	Brief bool           `json:"brief,omitempty"`
	Call  fleetinfo.Call `json:"call,omitzero"`
	// More names the answer of which the next part is wanted.
	More string `json:"more,omitempty"`
	// Key is a job's, as its submitter wrapped it for itself. It is to be wrapped anew For the worker that asks.
	Key []byte    `json:"key,omitempty"`
	For publicKey `json:"for,omitempty"`
}

type answer struct {
	Worker  string `json:"worker"`
	Error   string `json:"error,omitempty"`
	Stopped int    `json:"stopped,omitempty"`
	// Frozen says that the worker's desktop has not confirmed its releases.
	Frozen   bool               `json:"frozen,omitempty"`
	Task     *store.TaskDetail  `json:"task,omitempty"`
	Key      []byte             `json:"key,omitempty"`
	Response fleetinfo.Response `json:"response,omitzero"`
	// Part is a piece of a long answer's JSON. More names that answer while there is more of it.
	Part []byte `json:"part,omitempty"`
	More string `json:"more,omitempty"`
}

// decodeAnswer returns a worker's failure as the error.
func decodeAnswer(data []byte) (told answer, err error) {
	err = json.Unmarshal(data, &told)
	if err == nil && told.Error != "" {
		err = errors.New(told.Error)
	}
	return told, err
}
