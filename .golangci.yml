version: "2"

run:
  build-tags: [pgbouncer, scaleout, packaging]

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/pgreadonly/pgreadonly]

linters:
  default: standard
  enable:
    - bodyclose
    - depguard
    - errorlint
    - gocritic
    - misspell
    - modernize
    - nilerr
    - revive
    - unconvert
    - unparam
    - usetesting
  exclusions:
    presets: [std-error-handling]
  settings:
    depguard:
      rules:
        # Text in, verdict out: it stands alone, so that it can be fuzzed and read alone.
        sqlguard:
          files: ["**/sqlguard/*.go", "!$test"]
          list-mode: strict
          allow:
            - $gostd
        # Shared logic has a leaf package, so that no import rule makes anyone write it twice.
        leaves:
          files: ["**/internal/param/*.go", "**/internal/lazy/*.go", "**/internal/jsonstring/*.go", "**/internal/plan/*.go", "**/internal/schema/*.go", "**/internal/auth/authconfig/*.go", "!$test"]
          list-mode: strict
          allow:
            - $gostd
        # Functions of their arguments: no SQL, no reply format.
        pure:
          files: ["**/internal/words/*.go", "**/internal/nearest/*.go", "**/internal/joins/*.go", "**/internal/search/*.go", "!$test"]
          list-mode: strict
          allow:
            - $gostd
            - github.com/pgreadonly/pgreadonly/internal/schema
            - github.com/pgreadonly/pgreadonly/internal/words
            - github.com/pgreadonly/pgreadonly/internal/joins
            - github.com/agnivade/levenshtein
            - github.com/kljensen/snowball
            - golang.org/x/text
        # The script is the one home of the list of secret names, which secret reads from it.
        setup:
          files: ["**/setup/*.go", "**/internal/secret/*.go", "!$test"]
          list-mode: strict
          allow:
            - $gostd
            - github.com/pgreadonly/pgreadonly/setup
            - github.com/jackc/pgx/v5/pgconn
        # Text in, an address out.
        connstring:
          files: ["**/internal/connstring/*.go", "!$test"]
          list-mode: strict
          allow:
            - $gostd
            - github.com/pgreadonly/pgreadonly/internal/textfile
            - github.com/pgreadonly/pgreadonly/internal/lazy
            - github.com/jackc/pgx/v5
            - golang.org/x/sync
            - golang.org/x/text
        # It runs only a sqlguard.Statement, and knows nothing of MCP.
        db:
          files: ["**/internal/db/*.go", "!$test"]
          list-mode: strict
          allow:
            - $gostd
            - github.com/pgreadonly/pgreadonly/internal/connstring
            - github.com/pgreadonly/pgreadonly/internal/jsonstring
            - github.com/pgreadonly/pgreadonly/internal/lazy
            - github.com/pgreadonly/pgreadonly/internal/param
            - github.com/pgreadonly/pgreadonly/internal/secret
            - github.com/pgreadonly/pgreadonly/sqlguard
            - github.com/jackc/pgx/v5
        # They reach PostgreSQL only through db.
        catalog:
          files: ["**/internal/catalog/*.go", "**/internal/diagnose/*.go", "!$test"]
          list-mode: strict
          allow:
            - $gostd
            - github.com/pgreadonly/pgreadonly/internal/lazy
            - github.com/pgreadonly/pgreadonly/internal/db
            - github.com/pgreadonly/pgreadonly/internal/joins
            - github.com/pgreadonly/pgreadonly/internal/nearest
            - github.com/pgreadonly/pgreadonly/internal/schema
            - github.com/pgreadonly/pgreadonly/internal/search
            - github.com/pgreadonly/pgreadonly/internal/secret
            - github.com/pgreadonly/pgreadonly/internal/words
            - github.com/pgreadonly/pgreadonly/sqlguard
            - golang.org/x/sync
        # It joins a caller to a database, and knows no tool.
        source:
          files: ["**/internal/source/*.go", "!$test"]
          list-mode: strict
          allow:
            - $gostd
            - github.com/pgreadonly/pgreadonly/internal/auth
            - github.com/pgreadonly/pgreadonly/internal/catalog
            - github.com/pgreadonly/pgreadonly/internal/db
        # The audit reaches PostgreSQL only through a source.
        doctor:
          files: ["**/internal/doctor/*.go", "!$test"]
          list-mode: strict
          allow:
            - $gostd
            - github.com/pgreadonly/pgreadonly/internal/db
            - github.com/pgreadonly/pgreadonly/internal/source
            - github.com/pgreadonly/pgreadonly/setup
            - github.com/pgreadonly/pgreadonly/sqlguard
        # No driver, so that no SQL can go round the guard; no transport, so that all behave alike.
        tools:
          files: ["**/tools/*.go", "!$test"]
          list-mode: strict
          allow:
            - $gostd
            - github.com/pgreadonly/pgreadonly/internal/lazy
            - github.com/pgreadonly/pgreadonly/internal/auth
            - github.com/pgreadonly/pgreadonly/internal/catalog
            - github.com/pgreadonly/pgreadonly/internal/db
            - github.com/pgreadonly/pgreadonly/internal/diagnose
            - github.com/pgreadonly/pgreadonly/internal/joins
            - github.com/pgreadonly/pgreadonly/internal/nearest
            - github.com/pgreadonly/pgreadonly/internal/param
            - github.com/pgreadonly/pgreadonly/internal/plan
            - github.com/pgreadonly/pgreadonly/internal/schema
            - github.com/pgreadonly/pgreadonly/internal/search
            - github.com/pgreadonly/pgreadonly/internal/secret
            - github.com/pgreadonly/pgreadonly/internal/source
            - github.com/pgreadonly/pgreadonly/internal/telemetry
            - github.com/pgreadonly/pgreadonly/internal/toolfile
            - github.com/pgreadonly/pgreadonly/sqlguard
            - github.com/mark3labs/mcp-go
        # It carries messages, and knows no tool and no database.
        transport:
          files: ["**/internal/transport/*.go", "!$test"]
          list-mode: strict
          allow:
            - $gostd
            - github.com/pgreadonly/pgreadonly/internal/auth
            - github.com/pgreadonly/pgreadonly/internal/jsonstring
            - github.com/pgreadonly/pgreadonly/internal/telemetry
            - github.com/go-json-experiment/json
            - github.com/mark3labs/mcp-go
            - github.com/rs/cors
            - golang.org/x/sync
            - golang.org/x/sys
        # Token checks are go-oidc's and go-jose's.
        auth:
          files: ["**/internal/auth/*.go", "!$test"]
          list-mode: strict
          allow:
            - $gostd
            - github.com/pgreadonly/pgreadonly/internal/textfile
            - github.com/pgreadonly/pgreadonly/internal/auth/authconfig
            - github.com/coreos/go-oidc/v3
            - github.com/go-jose/go-jose/v4
            - golang.org/x/text
        # A file in, plain structs out.
        toolfile:
          files: ["**/internal/toolfile/*.go", "!$test"]
          list-mode: strict
          allow:
            - $gostd
            - github.com/pgreadonly/pgreadonly/internal/textfile
            - github.com/pgreadonly/pgreadonly/internal/lazy
            - github.com/pgreadonly/pgreadonly/internal/auth/authconfig
            - github.com/pgreadonly/pgreadonly/internal/connstring
            - github.com/pgreadonly/pgreadonly/internal/param
            - go.yaml.in/yaml/v3
            - golang.org/x/text
        # It packs files.
        plugin:
          files: ["**/plugin/*.go", "!$test"]
          list-mode: strict
          allow:
            - $gostd
            - github.com/pgreadonly/pgreadonly/internal/auth/authconfig
        binary:
          files: ["**/cmd/**", "**/internal/cluster/*.go", "**/internal/demo/*.go", "!$test"]
          deny:
            - pkg: github.com/testcontainers
              desc: it is for tests only
    staticcheck:
      # Errors are sentences for a model or a person, so they may start with a capital and end with a full stop.
      checks: [all, -ST1005]
    revive:
      enable-default-rules: true
      rules:
        - { name: error-strings, disabled: true }
