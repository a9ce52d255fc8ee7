.PHONY: build dist typescript-client test compile-tests upgrade-test lint drill screenshots bench bench-large

build:
	CGO_ENABLED=0 go build -trimpath -o bin/ ./cmd/shortlist

# Archives for every system, and .debs. ONLY=linux/amd64 picks some, and VERSION=1.2.3 names them.
dist:
	scripts/dist $(ONLY)

# The TypeScript client's package, in dist/.
typescript-client:
	scripts/typescript-client

# RACE=1 turns on the race detector. It leaves out SQLite, which is translated C, and the password hash, because it
# would slow them down many times over. List only packages that use no generic code: the linker may take their
# copy of such code for the whole program, which hides races and reports false ones. The SQLite driver is such a package.
NO_RACE = modernc.org/sqlite/lib modernc.org/libc/... modernc.org/memory modernc.org/mathutil \
	golang.org/x/crypto/argon2 golang.org/x/crypto/blake2b
ifdef RACE
GO = CGO_ENABLED=1 GORACE=atexit_sleep_ms=0 go
BUILDFLAGS = -trimpath -race $(foreach package,$(NO_RACE),-gcflags=$(package)=-race=false)
else
GO = CGO_ENABLED=0 go
BUILDFLAGS = -trimpath
endif

# Needs only Go. An engine's suites run when its variable is set. Most tests spend much of their time waiting, so more
# run at once than a small machine has cores. `make lint` does what -vet would.
test:
	$(GO) test -count=1 -timeout 60m -vet=off -parallel 4 $(BUILDFLAGS) $(TESTFLAGS) ./...
	@for pair in DATABASE:postgres REDIS:redis RANK_REDIS:rank-redis KAFKA:kafka CASSANDRA:cassandra; do \
		printenv "SHORTLIST_$${pair%:*}" >/dev/null || echo "Not run: the suites on $${pair#*:}. First: export \$$(scripts/engines up $${pair#*:})"; done
	@printenv SHORTLIST_TEST_PGBOUNCER >/dev/null || echo 'Not run: the tests behind PgBouncer. First: export $$(scripts/engines up postgres pgbouncer)'
	@printenv SHORTLIST_TEST_MAILPIT >/dev/null || echo 'Not run: the tests of mail. First: export $$(scripts/engines up mailpit)'
	@command -v chromium-headless-shell >/dev/null || command -v chromium >/dev/null || \
		echo 'Not run: the browser tests. They need chromium-headless-shell or chromium on PATH.'
	@command -v pdftoppm >/dev/null && command -v rsvg-convert >/dev/null && command -v zbarimg >/dev/null || \
		echo 'Not run: scanning branded QR codes. First: apt-get install poppler-utils librsvg2-bin zbar-tools'
	@[ -d node_modules/oidc-provider ] || echo 'Not run: single sign-on against a real provider. First: npm ci'
	@printenv SHORTLIST_TEST_PYTHON >/dev/null || echo 'Not run: the Python clients of YOURLS. First: export $$(scripts/yourls-clients)'
	@printenv SHORTLIST_TEST_RELEASE_1 >/dev/null || echo 'Not run: the upgrade from release 1. Run: make upgrade-test'
	@[ -d ../shared/data ] && [ -d ../shared/imports ] || \
		echo 'Not run: the extra tests on outside sets of URLs, bots, countries and imports, which belong in ../shared.'

# Fills the build cache for `make test`.
compile-tests:
	$(GO) list -test -export $(BUILDFLAGS) ./... >/dev/null

# Release 1's stores, on each engine whose variable is set, and its command line against today's server.
upgrade-test:
	variable=$$(scripts/release-1) && export "$$variable" && \
		$(GO) test -count=1 -vet=off -v $(BUILDFLAGS) -run 'Release' ./e2e ./cmd/shortlist

lint:
	scripts/lint

# Faults on two nodes behind HAProxy. DRILLFLAGS=-short takes seconds for each in place of a minute.
drill: build
	go test -count=1 -tags drill -vet=off -timeout 60m -v ./drill $(DRILLFLAGS)

# Every page, full and empty, narrow and wide, light and dark.
screenshots:
	go test -count=1 ./e2e -run TestEveryPage -screenshots $(CURDIR)/.cache/screenshots

# ONLY="cached creates" picks benchmarks; bin/bench -h lists them.
bench:
	scripts/bench $(ONLY)

# A board of 100 million members: a quarter of an hour, and 10 GB of memory and of disk.
bench-large:
	scripts/bench large
