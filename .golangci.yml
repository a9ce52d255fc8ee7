version: "2"

run:
  build-tags: [drill]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - exhaustive
    - gocognit
    - gocritic
    - gosec
    - intrange
    - lll
    - misspell
    - modernize
    - nilerr
    - nolintlint
    - revive
    - rowserrcheck
    - sqlclosecheck
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
  settings:
    exhaustive:
      default-signifies-exhaustive: true
    gocognit:
      min-complexity: 30
    gosec:
      excludes:
        - G103 # unsafe: the hot path borrows buffers, and says so
        - G115 # integer conversions: the stored formats are full of them
        - G304 # files that the user names are the point of a command line
    lll:
      line-length: 120
    nolintlint:
      require-explanation: true
      require-specific: true
    # Imports run one way: cli → app → server and store → features → lib.
    # Each rule lists all that a layer may import of this module.
    depguard:
      rules:
        mechanisms:
          list-mode: lax
          files: ["**/internal/lib/**"]
          allow: [shortlist/internal/lib/]
          deny: &ours
            - pkg: shortlist/
              desc: imports run one way; see docs/internals/architecture.md
        features:
          list-mode: lax
          files: ["**/internal/{account,board,click,job}/**", "**/internal/webhook/*.go"]
          allow: [shortlist/internal/lib/, shortlist/internal/account, shortlist/internal/job]
          deny: *ours
        links:
          list-mode: lax
          files: ["**/internal/link/**"]
          allow: [shortlist/internal/lib/, shortlist/internal/account, shortlist/internal/job, shortlist/internal/link]
          deny: *ours
        store:
          files: ["**/internal/store/**"]
          deny:
            - pkg: shortlist/internal/server
            - pkg: shortlist/internal/app
            - pkg: shortlist/internal/cli$
            - pkg: shortlist/client
        server:
          files: ["**/internal/server/**"]
          deny:
            - pkg: shortlist/internal/store
            - pkg: shortlist/internal/app
            - pkg: shortlist/internal/cli$
        app:
          files: ["**/internal/app/*.go"]
          deny:
            - pkg: shortlist/internal/cli$
        cli:
          files: ["**/internal/cli/*.go"]
          deny:
            - pkg: shortlist/internal/store
              desc: only app names an engine
        client:
          files: ["**/client/*.go"]
          deny: *ours
        testing:
          files: ["!$test", "!**/internal/store/enginetest/**"]
          deny:
            - pkg: shortlist/internal/lib/testkit
              desc: only for tests
        cache:
          files: [$all, "!**/internal/lib/cache/*.go"]
          deny:
            - pkg: github.com/maypok86/otter
              desc: use lib/cache, which keeps builds fast
        listener:
          files: [$all, "!**/internal/server/httpserver/*.go"]
          deny:
            - pkg: github.com/valyala/fasthttp
              desc: only httpserver uses fasthttp
  exclusions:
    presets: [std-error-handling]
    rules:
      # Tests and benchmarks start programs and want repeatable randomness.
      - path: _test\.go$|^bench/
        linters: [gosec]
      # Its words are not English.
      - path: transfer/languages\.go
        linters: [misspell]
      # A struct tag cannot be wrapped.
      - source: '(help|doc):"'
        linters: [lll]

formatters:
  enable: [gofumpt, goimports]
  settings:
    gofumpt:
      module-path: shortlist
    goimports:
      local-prefixes: [shortlist]

issues:
  max-same-issues: 0
  max-issues-per-linter: 0
