package providers

import (
	"context"
	"errors"
	"net/http"
	"strings"

	"reins/agent/planner/model/conversation"
	"reins/store/config"
)

// CheckServer asks a chat server whether it answers, and whether it takes the key or, if that is empty, needs none.
func CheckServer(ctx context.Context, address, key string) error {
	address = strings.TrimRight(address, "/")
	if key != "" {
		return checkChatServer(ctx, address, key)
	}
	err := conversation.TryKey(ctx, http.MethodGet, address+"/models", http.Header{})
	if errors.Is(err, config.ErrKeyRefused) {
		return errors.New("the server wants a key")
	}
	return err
}
