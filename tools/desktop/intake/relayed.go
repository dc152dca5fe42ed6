package intake

import "context"

// Relayed is an App whose keys pass through other threads than its first, as on their round trip through an input method.
type Relayed interface {
	// AwaitCarriers returns once no key is on its way: the application and the display's
	// server were found idle while none of those threads woke. sync is a round trip to that server.
	AwaitCarriers(ctx context.Context, sync func() error, server int) error
}
