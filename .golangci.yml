version: "2"
run:
  build-tags: [compat, remote]
linters:
  default: standard
  exclusions:
    presets:
      - std-error-handling # an unchecked Close or Print
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
