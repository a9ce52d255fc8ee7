.PHONY: build test lint bench

build:
	CGO_ENABLED=0 go build -trimpath -o bin/ ./cmd/shortlist

# Needs only Go. An engine's suites run when its variable is set.
test:
	go test -count=1 $(TESTFLAGS) ./...
	@[ -n "$$SHORTLIST_DATABASE" ] || echo 'Not run: the PostgreSQL suites. First: export $$(scripts/engines up postgres)'

lint:
	scripts/lint

# ONLY="cached creates" picks benchmarks; bin/bench -h lists them.
bench:
	scripts/bench $(ONLY)
