PREFIX ?= /usr/local
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo unknown)

BUILD = CGO_ENABLED=0 go build -trimpath -ldflags '-s -w -X guard.example/guard/internal/release.version=$(VERSION)'

.PHONY: build install test clean

build:
	$(BUILD) -o bin/ ./cmd/guard ./cmd/guard-receive

# Each binary is renamed into place, so that a hook never finds half of one.
install: build
	mkdir -p "$(DESTDIR)$(PREFIX)/bin"
	for name in guard guard-receive; do \
		install -m 755 bin/$$name "$(DESTDIR)$(PREFIX)/bin/.$$name.new" && \
		mv -f "$(DESTDIR)$(PREFIX)/bin/.$$name.new" "$(DESTDIR)$(PREFIX)/bin/$$name" || exit; \
	done

test:
	go test -count=1 -timeout 30m ./...

clean:
	rm -rf bin dist
