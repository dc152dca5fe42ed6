VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
LINTER := .tools/golangci-lint-v2.15.0

# The end-to-end tests mostly wait, so more of them than there are cores can run at once.
GO_TEST := go test -count=1 -parallel 4 -timeout 15m

.PHONY: build demo test-tools test test-platforms test-live race lint bench bench-platforms clean

build:
	CGO_ENABLED=0 go build -ldflags '-s -w -X main.version=$(VERSION)' -o bin/reins ./cmd/reins

demo:
	@.ci/install demo
	@$(MAKE) --no-print-directory build
	bin/reins demo

# The programs that the tests drive, and the MCP client and server that they use.
test-tools:
	@.ci/install demo test
	@cd cmd/reins/e2e/tsclient && npm ci --silent --no-audit --no-fund

test: test-tools
	CGO_ENABLED=0 $(GO_TEST) ./...

# Windows under Wine, sway and GNOME.
test-platforms:
	@.ci/install demo test platforms
	CGO_ENABLED=0 $(GO_TEST) -parallel 2 -tags platforms ./cmd/reins/e2e/platforms

race: test-tools
	@.ci/install race
	CGO_ENABLED=1 $(GO_TEST) -race ./...

lint: $(LINTER)
	@.ci/install lint
	CGO_ENABLED=0 go vet -tags live,platforms ./...
	CGO_ENABLED=0 $(LINTER) run --timeout 10m ./...
	@for target in windows/amd64 darwin/arm64; do \
		export CGO_ENABLED=0 GOOS=$${target%/*} GOARCH=$${target#*/}; echo "vet and lint for $$target"; \
		packages=$$(go list -deps ./cmd/reins | sed -n 's|^reins/|./|p'); \
		go vet $$packages && $(LINTER) run --timeout 10m $$packages || exit 1; \
	done
	cd ui/web && npm ci --silent --no-audit --no-fund && npm run --silent lint
	ui/web/node_modules/.bin/eslint --config ui/web/eslint.config.js tools/browser/page.js tools/desktop/wayland/gnome/extension.js

# Spends real tokens: MODELS is a list such as anthropic/claude-haiku-5-5,ollama/qwen3-vl.
test-live:
	@.ci/install demo
	REINS_LIVE_MODELS='$(MODELS)' CGO_ENABLED=0 $(GO_TEST) -tags live -run TestLive -v ./cmd/reins/e2e

bench: test-tools
	CGO_ENABLED=0 go test -run '^$$' -bench . -benchtime 1x -timeout 30m ./cmd/reins/e2e

bench-platforms:
	@.ci/install demo test platforms
	CGO_ENABLED=0 go test -run '^$$' -bench . -benchtime 1x -timeout 30m -tags platforms ./cmd/reins/e2e/platforms

$(LINTER):
	GOBIN='$(CURDIR)/.tools' CGO_ENABLED=0 go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0
	mv .tools/golangci-lint $@

clean:
	rm -rf bin .tools
