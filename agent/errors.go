package agent

import "fmt"

// RefusalKind says whose fault a refusal is.
type RefusalKind int

// The kinds of refusal.
const (
	// Invalid is a request that is wrong in itself.
	Invalid RefusalKind = iota
	// NotNow is a request that this machine or this task cannot take as it stands.
	NotNow
	// Full is a request past the queue's limit.
	Full
)

// Refusal is a request that changed nothing. Its text names the cause and the cure.
type Refusal struct {
	Kind RefusalKind
	Err  error
}

func (r *Refusal) Error() string { return r.Err.Error() }

func (r *Refusal) Unwrap() error { return r.Err }

func refuse(kind RefusalKind, format string, args ...any) error {
	return &Refusal{Kind: kind, Err: fmt.Errorf(format, args...)}
}
