PREFIX ?= /usr/local
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo unknown)
BENCH ?= .

BUILD = CGO_ENABLED=0 go build -trimpath -ldflags '-s -w -X guard.example/guard/internal/release.version=$(VERSION)'

.PHONY: build install demo test lint apidiff vuln fuzz bench renovate gemini dist clean

build:
	$(BUILD) -o bin/ ./cmd/...

# Each binary is renamed into place, so that a hook never finds half of one.
install: build
	mkdir -p "$(DESTDIR)$(PREFIX)/bin"
	for name in guard guard-receive guard-mcp; do \
		install -m 755 bin/$$name "$(DESTDIR)$(PREFIX)/bin/.$$name.new" && \
		mv -f "$(DESTDIR)$(PREFIX)/bin/.$$name.new" "$(DESTDIR)$(PREFIX)/bin/$$name" || exit; \
	done

demo: build
	@PATH="$(CURDIR)/bin:$$PATH" docs/demo.sh

PACKAGES ?= ./...
test:
	go test -count=1 -timeout 30m $(TESTFLAGS) $(PACKAGES)

apidiff:
	go test -count=1 -run '^TestExportedAPI$$' ./internal/released

lint:
	go vet ./...
	GOOS=darwin go vet ./cmd/...
	golangci-lint run ./...
	golangci-lint run --build-tags manual --disable unused ./cmd/guard
	shellcheck .ci/run docs/demo.sh packaging/dist packaging/check
	shellcheck --shell=sh --exclude=SC2154 internal/shim/*.sh
	go mod tidy -diff

# Not part of lint, because it needs to reach the vulnerability database.
vuln:
	go run golang.org/x/vuln/cmd/govulncheck@v1.10.0 $(VULNFLAGS) ./cmd/...

FUZZTIME ?= 2m
fuzz:
	grep -rHo --include='*_test.go' '^func Fuzz[A-Za-z]*' . | sed 's|/[^/]*:func | |' | while read -r package target; do \
		go test -run '^$$' -fuzz "^$$target$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 2s $$package || exit; \
	done

# MIRROR names a git clone --mirror of a real project.
bench:
	MIRROR="$(abspath $(MIRROR))" go test -timeout 2h -run '^$$' -bench '$(BENCH)' -benchtime 1x -p 1 ./internal/bench ./install

# Real Renovate on a guarded Gitea. It needs Node 24, and is too large a download for CI.
RENOVATE ?= bin/renovate/node_modules/.bin/renovate
renovate: $(RENOVATE)
	go test -count=1 -v -timeout 30m -run '^TestRenovate$$' ./internal/soak -renovate "$(abspath $(RENOVATE))"

bin/renovate/node_modules/.bin/renovate:
	npm install --prefix bin/renovate --ignore-scripts --no-audit --no-fund renovate@44.121.2

# The real Gemini CLI with a scripted model. It takes too long for CI, which runs Codex.
GEMINI ?= bin/gemini/node_modules/.bin/gemini
gemini: $(GEMINI)
	go test -count=1 -v -run '^TestGemini' ./internal/interop -gemini "$(abspath $(GEMINI))"

bin/gemini/node_modules/.bin/gemini:
	npm install --prefix bin/gemini --ignore-scripts --no-audit --no-fund @google/gemini-cli@0.72.0

PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64
dist: build
	PLATFORMS="$(PLATFORMS)" VERSION="$(VERSION)" BUILD="$(BUILD)" packaging/dist

clean:
	rm -rf bin dist
