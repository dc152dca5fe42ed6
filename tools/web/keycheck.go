package web

import (
	"context"
	"errors"
	"fmt"
	"net/http"
)

// TakesKey makes one search, as Exa has no request that is free. The error says why the service gave no verdict.
func TakesKey(ctx context.Context, engine, key string) (bool, error) {
	request, err := search{Query: "weather"}.request(ctx, engine, key)
	if err != nil {
		return false, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return false, fmt.Errorf("%s does not answer: %w", request.URL.Host, errors.Unwrap(err))
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK && response.StatusCode != http.StatusUnauthorized {
		return false, fmt.Errorf("%s answered %s", request.URL.Host, response.Status)
	}
	return response.StatusCode == http.StatusOK, nil
}
