VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
PREFIX ?= $(if $(filter 0,$(shell id -u)),/usr/local,$(HOME)/.local)
STAMP := -s -w -X main.version=$(VERSION)
LINTER := .tools/golangci-lint-v2.15.0

# The vendors' SDKs are most of the code, and none of it is hot, so it is compiled without inlining.
# Nothing gets debugging data, which STAMP would strip. Every target has these flags, so that all share one build cache.
SDKS := github.com/openai github.com/anthropics google.golang.org
export GOFLAGS := $(shell go env GOFLAGS) -gcflags=all=-dwarf=false $(foreach sdk,$(SDKS),'-gcflags=$(sdk)/...=-dwarf=false -l')

# The end-to-end tests mostly wait, so more of them than there are cores can run at once.
GO_TEST := go test -count=1 -parallel 4 -timeout 30m

.PHONY: build install uninstall dist demo test-tools test test-slow test-all test-fast test-chores test-replay test-kills test-toolkits test-platforms test-newest test-servers test-clients test-live race race-fast linter lint bench bench-platforms soak fuzz clean

build:
	@echo 'Building reins. The first time takes a few minutes, to fetch and compile its libraries.'
	CGO_ENABLED=0 go build -ldflags '$(STAMP)' -o bin/reins ./cmd/reins

install: build
	install -D -m 755 bin/reins '$(DESTDIR)$(PREFIX)/bin/reins'
	install -D -m 644 ui/web/static/icon.svg '$(DESTDIR)$(PREFIX)/share/icons/hicolor/scalable/apps/reins.svg'
	install -D -m 644 -t '$(DESTDIR)$(PREFIX)/share/doc/reins' README.md CHANGELOG.md
	install -D -m 644 -t '$(DESTDIR)$(PREFIX)/share/doc/reins/docs' docs/*.*
	install -D -m 644 -t '$(DESTDIR)$(PREFIX)/share/doc/reins/docs/examples' docs/examples/*
	install -D -m 644 -t '$(DESTDIR)$(PREFIX)/share/applications' packaging/reins.desktop
	@# A desktop's own PATH may lack the folder.
	sed -i 's|^Exec=.*|Exec="$(PREFIX)/bin/reins"|' '$(DESTDIR)$(PREFIX)/share/applications/reins.desktop'

uninstall:
	cd '$(DESTDIR)$(PREFIX)' && rm -rf bin/reins share/icons/hicolor/scalable/apps/reins.svg share/doc/reins share/applications/reins.desktop

# For this machine's kind of processor. reinsw.exe opens no console, and is what starts at login.
dist: ARCH = $(shell go env GOARCH)
dist:
	rm -rf dist
	$(MAKE) --no-print-directory install DESTDIR=dist/root PREFIX=/usr
	packaging/deb '$(VERSION)' $(ARCH) dist/root dist
	mv dist/root/usr/bin/reins dist/reins-linux-$(ARCH)
	rm -r dist/root
	CGO_ENABLED=0 GOOS=windows go build -ldflags '$(STAMP)' -o dist/reins.exe ./cmd/reins
	CGO_ENABLED=0 GOOS=windows go build -ldflags '$(STAMP) -H windowsgui' -o dist/reinsw.exe ./cmd/reins
	cd dist && sha256sum reins* >SHA256SUMS

demo:
	@.ci/install demo
	@$(MAKE) --no-print-directory build
	bin/reins demo

# The programs that the tests drive, and the MCP client and server that they use.
test-tools:
	@.ci/install demo test
	@cd cmd/reins/e2e/tsclient && npm ci --silent --no-audit --no-fund
	@cd cmd/reins/e2e/axe && npm ci --silent --no-audit --no-fund
	@cd cmd/reins/e2e/widgets && npm ci --silent --no-audit --no-fund

test: test-tools
	CGO_ENABLED=0 $(GO_TEST) ./...

# `make test` with the end-to-end tests that it skips, each of which takes over 15 s.
test-slow: test-tools
	REINS_SLOW=1 CGO_ENABLED=0 $(GO_TEST) -timeout 60m ./...

# What to run before a release. Each further platform, and the race detector, compiles all the SDKs anew.
test-all: test-slow lint test-chores test-clients test-platforms race

# Every test that needs no display. It installs nothing.
test-fast:
	CGO_ENABLED=0 $(GO_TEST) -short $$(go list ./... | grep -v '^reins/cmd/reins/e2e')

# Everyday jobs in real applications, while every core is busy. TIMES repeats them.
TIMES ?= 1
test-chores:
	@.ci/install demo test
	CGO_ENABLED=0 go test -count $(TIMES) -timeout 0 -tags chores ./cmd/reins/e2e/chores

# Random file operations against a plain copy, and kills at seeded moments of runs in a sandbox, keeps and undos.
test-kills: test-tools
	REINS_SEEDS=400 REINS_KILLS=200 CGO_ENABLED=0 $(GO_TEST) ./store/changes
	REINS_KILLS=200 CGO_ENABLED=0 $(GO_TEST) -run 'TestAKilledDaemonLeavesTheRealFolderAndNoSandbox|TestAKilledDaemonLosesNoChange' ./cmd/reins/e2e

# The five chores, recorded from a person and replayed in 20 settings each.
REPLAYS ?= 20
test-replay:
	@.ci/install demo test
	CGO_ENABLED=0 REINS_REPLAYS=$(REPLAYS) go test -v -count 1 -parallel 2 -timeout 0 -tags chores -run '^TestReplays$$' ./cmd/reins/e2e/chores

# Typing in every toolkit, with and without an input method.
test-toolkits:
	@.ci/install demo test toolkits
	REINS_SLOW=1 REINS_ALL_TOOLKITS=1 CGO_ENABLED=0 $(GO_TEST) -run 'TestTextArrivesWholeAndInOrder|TestFillMakes' ./cmd/reins/e2e

# Windows under Wine, sway, GNOME and KDE.
test-platforms:
	@.ci/install demo test platforms
	CGO_ENABLED=0 $(GO_TEST) -parallel 2 -tags platforms ./cmd/reins/e2e/platforms

# GNOME and KDE as another Debian release has them, in a tree that is built on first use. It needs root or sudo.
SUITE ?= unstable
test-newest:
	@.ci/install newest
	go mod download
	.ci/in-debian $(SUITE) $(GO_TEST) -parallel 2 -tags platforms -run 'TestGNOME|TestKDE' ./cmd/reins/e2e/platforms

# Codex CLI, Gemini CLI and the MCP Inspector, which need Node.js 20 or later. They run with no network but loopback.
test-clients:
	@.ci/install demo test
	@cd cmd/reins/e2e/clients && npm ci --silent --no-audit --no-fund --ignore-scripts
	CGO_ENABLED=0 $(GO_TEST) -parallel 6 -tags clients ./cmd/reins/e2e/clients

# Real llama-server and Ollama. Each has a folder of its own, as Ollama crashes on llama.cpp's libraries.
test-servers:
	@.ci/install demo servers
	@go mod download
	PATH="$(CURDIR)/.tools/llama.cpp/bin:$(CURDIR)/.tools/ollama/bin:$$PATH" CGO_ENABLED=0 $(GO_TEST) -tags servers ./cmd/reins/e2e/servers

race: test-tools
	@.ci/install race
	CGO_ENABLED=1 $(GO_TEST) -race $$(go list ./... | grep -v /e2e)
	REINS_SLOW=1 CGO_ENABLED=1 $(GO_TEST) -race -timeout 90m -run '$(RUN)' ./cmd/reins/e2e

# The stop, consent and input, which build in seconds, as they need no SDK.
race-fast:
	@.ci/install race
	CGO_ENABLED=1 $(GO_TEST) -race -short ./control/... ./hitl/... ./tools/seat/...

packages = $$(CGO_ENABLED=0 GOOS=$(1) go list -deps ./cmd/reins | sed -n 's|^reins/|./|p')

linter: $(LINTER)

lint: $(LINTER)
	@.ci/install lint
	CGO_ENABLED=0 go vet -tags clients,chores,live,platforms,servers,soak ./...
	CGO_ENABLED=0 $(LINTER) run --timeout 30m ./...
	@# These compile and vet too. Nothing runs the macOS code here, so it need not be optimised.
	CGO_ENABLED=0 GOOS=windows $(LINTER) run --timeout 30m $(call packages,windows)
	CGO_ENABLED=0 GOOS=darwin GOARCH=arm64 GOFLAGS="'-gcflags=all=-dwarf=false -N -l'" $(LINTER) run --timeout 30m $(call packages,darwin)
	cd ui/web && npm ci --silent --no-audit --no-fund && npm run --silent lint
	ui/web/node_modules/.bin/eslint --config ui/web/eslint.config.js tools/browser/*.js tools/desktop/wayland/gnome/extension.js tools/desktop/wayland/kde/script.js
	ui/web/node_modules/.bin/tsc --allowJs --checkJs --noEmit --strict --target es2023 --lib es2023,dom,dom.iterable --skipLibCheck tools/browser/*.js

# Spends real tokens: MODELS is a list such as anthropic/claude-haiku-5-5,ollama/qwen3-vl.
test-live:
	@.ci/install demo
	REINS_LIVE_MODELS='$(MODELS)' CGO_ENABLED=0 $(GO_TEST) -tags live -run TestLive -v ./cmd/reins/e2e

bench: test-tools
	@.ci/install bench
	@cd cmd/reins/e2e/peers && npm ci --silent --no-audit --no-fund
	CGO_ENABLED=0 go test -run '^$$' -bench . -benchtime 1x -timeout 0 ./cmd/reins/e2e
	CGO_ENABLED=0 go test -run '^$$' -bench . -benchtime 1x -timeout 0 -tags chores ./cmd/reins/e2e/chores
	CGO_ENABLED=0 go test -run '^$$' -bench . -benchtime 20x ./store/changes

bench-platforms:
	@.ci/install demo test platforms
	CGO_ENABLED=0 go test -run '^$$' -bench . -benchtime 1x -timeout 30m -tags platforms ./cmd/reins/e2e/platforms

soak: test-tools
	CGO_ENABLED=0 $(GO_TEST) -parallel 8 -timeout 60m -tags soak -run TestSoak -v ./cmd/reins/e2e
	CGO_ENABLED=0 $(GO_TEST) -count 20 -run TestTheXServerDiesUnderARun ./cmd/reins/e2e
	@$(MAKE) --no-print-directory fuzz

FUZZ_TIME ?= 30s
fuzz:
	@git grep -o '^func Fuzz[A-Za-z]*' | while read -r file name; do \
		echo "$$name"; CGO_ENABLED=0 go test -run '^$$' -fuzz "^$$name\$$" -fuzztime $(FUZZ_TIME) "./$${file%/*}" || exit 1; \
	done

$(LINTER):
	GOBIN='$(CURDIR)/.tools' CGO_ENABLED=0 go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0
	mv .tools/golangci-lint $@

clean:
	rm -rf bin dist .tools
