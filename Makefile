BIN ?= bin
PREFIX ?= $(HOME)/.local
export CGO_ENABLED = 0
# inheritsignals lets a shim pass on every signal that its caller ignored or blocked.
BUILDFLAGS = -tags inheritsignals -ldflags='-s -w -checklinkname=0'

.PHONY: build install test test-agents test-race fuzz test-tools lint demo bench dist test-dist generate clean

build:
	go build $(BUILDFLAGS) -o '$(BIN)/agentrelay' ./cmd/agentrelay
	go build $(BUILDFLAGS) -o '$(BIN)/agentrelay-shim' ./cmd/shim

install: build
	install -d '$(PREFIX)/bin'
	install '$(BIN)/agentrelay' '$(BIN)/agentrelay-shim' '$(PREFIX)/bin'

test:
	go test -timeout 40m ./...

# The race detector needs cgo. A race in a binary is written to a file, since a daemon has no stderr.
# RACEFLAGS narrows it, as in RACEFLAGS='-run TestFault ./internal/e2e'.
RACEFLAGS ?= ./...
RACE = $(CURDIR)/.cache/race
test-race:
	rm -rf '$(RACE)' && mkdir -p '$(RACE)/found'
	$(MAKE) build CGO_ENABLED=1 BIN='$(RACE)' GOFLAGS=-race
	GORACE='log_path=$(RACE)/found/race atexit_sleep_ms=0' AGENTRELAY_TEST_BIN='$(RACE)' \
		CGO_ENABLED=1 go test -race -timeout 120m $(RACEFLAGS); status=$$?; \
		! grep -r '' '$(RACE)/found' -h && exit $$status

# Every fuzz target in turn, for FUZZTIME each. It goes on after a finding, and fails at the end.
FUZZTIME ?= 10m
fuzz:
	@status=0; for package in $$(go list ./...); do \
		for target in $$(go test -list '^Fuzz' $$package | grep '^Fuzz'); do \
			echo "$$package $$target"; \
			go test -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZTIME) $$package || status=1; \
		done; \
	done; exit $$status

# The five real agents, offline, against a mock model. `make test` includes this.
test-agents:
	test -d .cache/npm/node_modules || $(MAKE) test-tools
	CI=true go test -timeout 20m -run '^TestAgent' ./internal/e2e

# The npm packages that some tests drive. Without them those tests skip.
# CI=true keeps lefthook from installing its hooks into this checkout.
test-tools:
	mkdir -p .cache/npm
	cp testdata/npm/package.json .cache/npm/
	CI=true npm install --prefix .cache/npm --no-audit --no-fund --no-package-lock

lint:
	go vet ./...
	GOOS=darwin go vet ./...
	golangci-lint run

dist:
	VERSION=$$(cat internal/version/VERSION) goreleaser release --snapshot --clean --config packaging/goreleaser.yaml

# Installs from the archive, the .deb and the .rpm, and tries each.
test-dist: dist
	AGENTRELAY_TEST_DIST='$(CURDIR)/dist' go test -count=1 -run TestInstalledFrom ./internal/e2e

# Rewrites the files that are generated from the code. The tests check them for drift.
generate:
	go test ./cmd/agentrelay ./internal/config -run Generated -update

demo: build
	@testdata/demo/demo.sh '$(BIN)'

# Prints the table of docs/performance.md. BENCH=Shim picks benchmarks by name.
BENCH ?= .
bench: .cache/bench/package.json
	AGENTRELAY_TEST_NPM='$(CURDIR)/.cache/bench' go test -p 1 -run '^$$' -bench '$(BENCH)' -timeout 60m ./internal/judge ./internal/e2e \
		| tee .cache/bench/output.txt | go run ./testdata/bench

# Without CI, lefthook would install its hooks in this repository.
.cache/bench/package.json: testdata/bench/package.json
	mkdir -p $(@D)
	cp $< $@
	CI=true npm install --prefix $(@D) --no-audit --no-fund --no-package-lock || { rm $@; exit 1; }

clean:
	rm -rf bin dist .cache
