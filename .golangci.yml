version: "2"

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/pawl-dev/pawl]
  exclusions:
    # These are untidy on purpose.
    paths: [^examples/untidy/, ^bench/]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - exhaustive
    - forbidigo
    - gochecknoinits
    - gocritic
    - gocyclo
    - godot
    - lll
    - nilerr
    - noctx
    - nolintlint
    - revive
    - testifylint
    - unconvert
    - unparam
    - usetesting
  exclusions:
    # Closing what was only read, removing scratch files and printing to the user's terminal.
    presets: [std-error-handling]
    rules:
      - linters: [forbidigo]
        path-except: ^services/(planner/core|scorer/gate)/
  settings:
    exhaustive:
      default-signifies-exhaustive: true
    gocyclo:
      min-complexity: 20
    godot:
      scope: toplevel
    lll:
      line-length: 140
    nolintlint:
      require-explanation: true
      require-specific: true
    forbidigo:
      forbid:
        - pattern: ^time\.(Now|Since|Until|Sleep|After|Tick|New)
          msg: the planner's core and the gate read no clock
    depguard:
      rules:
        services-know-no-domain:
          files: ["**/services/**", "**/internal/**", "!**/internal/testkit/sensortest/**", "!$test"]
          deny:
            - { pkg: github.com/pawl-dev/pawl/domains, desc: only main lists domains }
            - { pkg: github.com/pawl-dev/pawl/pkg/language, desc: only the coding domain knows of languages }
            - { pkg: github.com/pawl-dev/pawl/providers, desc: only main lists providers }
            - { pkg: github.com/pawl-dev/pawl/tools, desc: only main lists tools }
        only-the-application-imports-a-service:
          files: ["$all", "!**/internal/app/**", "!**/services/**", "!$test"]
          deny:
            - { pkg: github.com/pawl-dev/pawl/services, desc: only internal/app imports a service }
        imports-point-inward:
          files: ["**/internal/**", "**/services/**", "!**/internal/app/**", "!**/internal/testkit/**", "!$test"]
          deny:
            - { pkg: github.com/pawl-dev/pawl/internal/app, desc: the application layer is above all else }
            - { pkg: github.com/pawl-dev/pawl/internal/testkit, desc: only tests use the test kit }
        services-meet-only-on-the-bus:
          files: ["**/services/detector/**", "**/services/toolexec/**", "**/services/verifier/**", "**/services/ledger/**", "!$test"]
          deny:
            - { pkg: github.com/pawl-dev/pawl/services, desc: a service never imports another }
        planner-meets-only-on-the-bus:
          files: ["**/services/planner/**"]
          list-mode: lax
          allow: [github.com/pawl-dev/pawl/services/planner]
          deny:
            - { pkg: github.com/pawl-dev/pawl/services, desc: a service never imports another }
        scorer-meets-only-on-the-bus:
          files: ["**/services/scorer/**"]
          list-mode: lax
          allow: [github.com/pawl-dev/pawl/services/scorer]
          deny:
            - { pkg: github.com/pawl-dev/pawl/services, desc: a service never imports another }
        plug-ins-use-the-public-sdk:
          files: ["**/domains/**", "**/providers/**", "**/tools/{files,work,lsp,system,database}/**", "!$test"]
          deny:
            - { pkg: github.com/pawl-dev/pawl/internal, desc: a plug-in can do only what a user's could }
            - { pkg: github.com/pawl-dev/pawl/services, desc: a plug-in can do only what a user's could }
        decisions-are-pure:
          files: ["**/services/planner/core/**", "**/services/scorer/gate/**", "!$test"]
          list-mode: strict
          allow:
            - cmp
            - errors
            - fmt
            - maps
            - math$
            - path$
            - regexp
            - slices
            - strings
            - time
            - github.com/bmatcuk/doublestar/v4
            - github.com/pawl-dev/pawl/internal/goal/journal
            - github.com/pawl-dev/pawl/internal/goal/plan
            - github.com/pawl-dev/pawl/pkg/clip
            - github.com/pawl-dev/pawl/pkg/contracts
            - github.com/pawl-dev/pawl/pkg/domain
            - github.com/pawl-dev/pawl/pkg/lists
            - github.com/pawl-dev/pawl/services/scorer/gate/
