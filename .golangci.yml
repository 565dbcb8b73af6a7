version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - forbidigo
    - gocognit
    - gocritic
    - misspell
    - modernize
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usetesting
    - wastedassign
  settings:
    revive:
      enable-default-rules: true
      rules:
        # old and new are git's own words.
        - { name: redefines-builtin-id, disabled: true }
    gocognit:
      min-complexity: 25
    errcheck:
      exclude-functions:
        # There is nobody to tell that a message could not be printed.
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
    forbidigo:
      analyze-types: true
      forbid:
        - pattern: ^os\.(Exit|Args|Getenv|LookupEnv|Environ|Stdin|Stdout|Stderr)$
          msg: only main exits or reads process globals
        - pattern: ^fmt\.Print
          msg: write to the writer that main passed down
    depguard:
      rules:
        only-git-starts-processes:
          files: ["$all", "!$test", "!**/internal/git/*", "!**/testrepos/**"]
          deny:
            - { pkg: os/exec, desc: only internal/git starts processes }
        only-mcp-uses-its-sdk:
          files: ["$all", "!$test", "!**/internal/mcp/*", "!**/testrepos/**"]
          deny:
            - { pkg: github.com/modelcontextprotocol, desc: it would slow the start of every hook }
            - { pkg: net/http, desc: it would slow the start of every hook }
        only-config-uses-koanf:
          files: ["$all", "!**/internal/config/*"]
          deny:
            - { pkg: github.com/knadh/koanf, desc: only internal/config uses koanf }
        only-audit-uses-logrus:
          files: ["$all", "!**/internal/audit/*"]
          deny:
            - { pkg: github.com/sirupsen/logrus, desc: only internal/audit uses logrus }
        tests-ship-in-no-binary:
          files: ["$all", "!$test", "!**/testrepos/**"]
          deny:
            - { pkg: guard.example/guard/testrepos, desc: testrepos ships in no binary }
        proof-is-pure:
          files: ["**/proof/*.go", "**/proof/internal/**", "!$test"]
          deny:
            - { pkg: os, desc: proof reads no file and no environment }
            - { pkg: guard.example/guard/internal, desc: proof is the bottom layer }
            - { pkg: guard.example/guard/proof/gitrepo, desc: proof knows only its History }
        cli-and-action-know-no-git:
          files: ["**/internal/cli/*", "**/internal/mcp/*", "**/internal/action/*", "!$test"]
          list-mode: lax
          allow: [guard.example/guard/internal/action, guard.example/guard/internal/exit, guard.example/guard/internal/text]
          deny:
            - { pkg: guard.example/guard, desc: the faces and action know no git and no particular command }
        commands-know-no-face:
          files: ["**/internal/command/*", "**/internal/action/*", "!$test"]
          deny:
            - { pkg: github.com/spf13, desc: only internal/cli uses cobra and pflag }
            - { pkg: guard.example/guard/internal/cli, desc: a command describes its text and a face prints it }
        git-knows-no-policy:
          files: ["**/internal/git/*", "**/proof/gitrepo/*", "!$test"]
          list-mode: lax
          allow:
            - guard.example/guard/internal/fspath
            - guard.example/guard/internal/git$
            - guard.example/guard/internal/text
            - guard.example/guard/proof$
          deny:
            - { pkg: guard.example/guard, desc: imports point down }
        internal-imports-no-surface:
          files: ["**/internal/**", "!**/internal/command/*", "!$test"]
          deny:
            - { pkg: guard.example/guard/hooks, desc: imports point down }
            - { pkg: guard.example/guard/receive, desc: imports point down }
            - { pkg: guard.example/guard/install$, desc: imports point down }
        surfaces-stand-alone:
          files: ["**/hooks/*", "**/receive/*", "**/install/*", "!$test"]
          deny:
            - { pkg: guard.example/guard/hooks, desc: each surface stands alone }
            - { pkg: guard.example/guard/receive, desc: each surface stands alone }
            - { pkg: guard.example/guard/internal/action, desc: only commands know the command layer }
        below-the-surfaces:
          files: ["**/internal/hook/*", "**/internal/lease/*", "**/internal/prune/*", "**/internal/snapshot/*", "**/internal/agent/*", "**/internal/worktree/*", "!$test"]
          deny:
            - { pkg: guard.example/guard/internal/action, desc: imports point down }
            - { pkg: guard.example/guard/internal/command, desc: imports point down }
            - { pkg: guard.example/guard/internal/hook, desc: imports point down }
        only-shell-parses-shell:
          files: ["$all", "!$test", "!**/internal/shell/*"]
          deny:
            - { pkg: mvdan.cc/sh, desc: only internal/shell reads shell code }
        shell-only-reads:
          files: ["**/internal/shell/*", "!$test"]
          list-mode: lax
          allow: [guard.example/guard/internal/git$]
          deny:
            - { pkg: guard.example/guard, desc: shell knows no policy }
            - { pkg: mvdan.cc/sh/v3/interp, desc: shell runs nothing }
        refuse-and-onlyhere-only-look:
          files: ["**/internal/agent/refuse/*", "**/internal/onlyhere/*", "!$test"]
          list-mode: lax
          allow:
            - guard.example/guard/internal/agent/wiring
            - guard.example/guard/internal/gate
            - guard.example/guard/internal/git
            - guard.example/guard/internal/onlyhere
            - guard.example/guard/internal/shell
            - guard.example/guard/internal/shim
            - guard.example/guard/internal/state
            - guard.example/guard/internal/text
            - guard.example/guard/proof$
          deny:
            - { pkg: guard.example/guard, desc: these keep nothing and log nothing }
        explain-only-words:
          files: ["**/internal/explain/*", "!$test"]
          deny:
            - { pkg: guard.example/guard/internal/action, desc: imports point down }
            - { pkg: guard.example/guard/internal/hook, desc: imports point down }
            - { pkg: guard.example/guard/internal/lease, desc: imports point down }
            - { pkg: guard.example/guard/internal/prune, desc: imports point down }
        gate-words-nothing:
          files: ["**/internal/gate/*", "!$test"]
          deny:
            - { pkg: guard.example/guard/internal/explain$, desc: the gate returns a refusal as data }
            - { pkg: guard.example/guard/internal/action, desc: imports point down }
            - { pkg: guard.example/guard/internal/hook, desc: imports point down }
            - { pkg: guard.example/guard/internal/lease, desc: imports point down }
            - { pkg: guard.example/guard/internal/prune, desc: imports point down }
            - { pkg: guard.example/guard/internal/reftx, desc: imports point down }
        fsplan-knows-no-hooks:
          files: ["**/internal/fsplan/*", "!$test"]
          list-mode: lax
          allow:
            - guard.example/guard/internal/fspath
            - guard.example/guard/internal/git$
          deny:
            - { pkg: guard.example/guard, desc: fsplan knows only files }
        install-parts-stand-alone:
          files: ["**/install/internal/{hookdir,gitconfig,record}/*", "!$test"]
          list-mode: lax
          allow:
            - guard.example/guard/internal/fspath
            - guard.example/guard/internal/fsplan
            - guard.example/guard/internal/git
            - guard.example/guard/internal/keep
            - guard.example/guard/internal/shim
            - guard.example/guard/internal/text
          deny:
            - { pkg: guard.example/guard, desc: these parts of install know neither each other nor the targets }
        agentconfig-only-edits-text:
          files: ["**/install/internal/{agentconfig,jsonedit}/*", "!$test"]
          list-mode: lax
          allow:
            - guard.example/guard/install/internal/jsonedit
            - guard.example/guard/internal/fspath
            - guard.example/guard/internal/fsplan
            - guard.example/guard/internal/git
            - guard.example/guard/internal/harness
            - guard.example/guard/internal/text
          deny:
            - { pkg: guard.example/guard, desc: imports point down }
        repos-only-finds:
          files: ["**/install/internal/repos/*", "!$test"]
          list-mode: lax
          allow:
            - guard.example/guard/install/internal/gitconfig
            - guard.example/guard/internal/fspath
            - guard.example/guard/internal/fsplan
            - guard.example/guard/internal/git
          deny:
            - { pkg: guard.example/guard, desc: imports point down }
        verify-only-reports:
          files: ["**/install/internal/verify/*", "!$test"]
          deny:
            - { pkg: guard.example/guard/internal/audit, desc: verify changes no state }
            - { pkg: guard.example/guard/internal/lease, desc: verify changes no state }
            - { pkg: guard.example/guard/internal/state, desc: verify changes no state }
        below-the-gate:
          files:
            - "**/internal/audit/*"
            - "**/internal/backward/*"
            - "**/internal/config/*"
            - "**/internal/explain/reason/*"
            - "**/internal/fspath/*"
            - "**/internal/input/*"
            - "**/internal/keep/*"
            - "**/internal/pattern/*"
            - "**/internal/pusher/*"
            - "**/internal/reftx/*"
            - "**/internal/state/*"
            - "**/internal/text/*"
            - "!$test"
          deny:
            - { pkg: guard.example/guard/internal/action, desc: imports point down }
            - { pkg: guard.example/guard/internal/explain, desc: imports point down }
            - { pkg: guard.example/guard/internal/gate, desc: imports point down }
            - { pkg: guard.example/guard/internal/hook, desc: imports point down }
            - { pkg: guard.example/guard/internal/lease, desc: imports point down }
            - { pkg: guard.example/guard/internal/prune, desc: imports point down }
  exclusions:
    presets: [std-error-handling]
    rules:
      - path: (_test\.go|testrepos/|/main\.go|/manual\.go)
        linters: [forbidigo]

formatters:
  enable: [gofumpt, goimports]
  settings:
    goimports:
      local-prefixes: [guard.example/guard]
