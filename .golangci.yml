version: "2"
run:
  tests: true
  build-tags: [inheritsignals]
  allow-serial-runners: true
linters:
  default: standard
  enable:
    - errorlint
    - gocognit
    - misspell
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
  settings:
    gocognit:
      min-complexity: 30
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets:
      - std-error-handling
formatters:
  enable:
    - gofmt
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
