version: "2"

linters:
  default: standard
  enable:
    - bidichk
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - gocheckcompilerdirectives
    - gocritic
    - gocyclo
    - makezero
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - usestdlibvars
    - wastedassign
  settings:
    # Imports run one way; docs/architecture.md has the table. A file must satisfy every rule that matches it.
    # The floor is internal/ and engine/result. Entries are prefixes unless they end in $.
    depguard:
      rules:
        cmd:
          list-mode: lax
          files: ["${config-path}/cmd/**", "!$test"]
          allow:
            - github.com/stackgate/stackgate/cmd/
            - github.com/stackgate/stackgate/action$
            - github.com/stackgate/stackgate/gate
            - github.com/stackgate/stackgate/report
            - github.com/stackgate/stackgate/engine/result
            - github.com/stackgate/stackgate/internal/
          deny: &ours
            - {pkg: github.com/stackgate/stackgate/, desc: imports run one way; see docs/architecture.md}
        action:
          list-mode: lax
          files: ["${config-path}/action/**", "!$test"]
          allow:
            - github.com/stackgate/stackgate/action/
            - github.com/stackgate/stackgate/gate
            - github.com/stackgate/stackgate/report
            - github.com/stackgate/stackgate/engine/result
            - github.com/stackgate/stackgate/internal/
          deny: *ours
        flags:
          list-mode: lax
          files: ["${config-path}/gate/flags/**", "!$test"]
          allow:
            - github.com/stackgate/stackgate/gate$
            - github.com/stackgate/stackgate/report
            - github.com/stackgate/stackgate/engine/result
            - github.com/stackgate/stackgate/internal/
          deny: *ours
        gate:
          list-mode: lax
          files: ["${config-path}/gate/**", "!${config-path}/gate/flags/**", "!$test"]
          allow:
            - github.com/stackgate/stackgate/gate/internal/
            - github.com/stackgate/stackgate/engine$
            - github.com/stackgate/stackgate/policy
            - github.com/stackgate/stackgate/engine/result
            - github.com/stackgate/stackgate/internal/
          deny: *ours
        work:
          list-mode: lax
          files: ["${config-path}/gate/internal/work/**", "!$test"]
          allow:
            - github.com/stackgate/stackgate/gate/internal/work
            - github.com/stackgate/stackgate/gate/internal/project
            - github.com/stackgate/stackgate/engine$
            - github.com/stackgate/stackgate/engine/result
            - github.com/stackgate/stackgate/internal/
          deny: *ours
        only-the-floor:
          list-mode: lax
          files: ["${config-path}/gate/internal/{baseline,fix,verdict,policysource}/**", "${config-path}/report/**", "!$test"]
          allow:
            - github.com/stackgate/stackgate/gate/internal/baseline/
            - github.com/stackgate/stackgate/gate/internal/policysource/
            - github.com/stackgate/stackgate/gate/internal/verdict/
            - github.com/stackgate/stackgate/report/internal/
            - github.com/stackgate/stackgate/engine/result
            - github.com/stackgate/stackgate/internal/
          deny: *ours
        baseline:
          list-mode: lax
          files: ["${config-path}/gate/internal/baseline/**", "!$test"]
          deny:
            - {pkg: os$, desc: baseline compares two plans and opens no file}
            - {pkg: os/, desc: baseline compares two plans and opens no file}
            - {pkg: github.com/hashicorp/hcl, desc: baseline compares two plans and opens no file}
            - {pkg: github.com/stackgate/stackgate/internal/hclfile, desc: baseline compares two plans and opens no file}
            - {pkg: github.com/stackgate/stackgate/internal/lang/, desc: baseline compares two plans and opens no file}
        policy:
          list-mode: lax
          files: ["${config-path}/policy/**", "!$test"]
          allow:
            - github.com/stackgate/stackgate/policy/
            - github.com/stackgate/stackgate/engine/result
            - github.com/stackgate/stackgate/internal/
          deny: *ours
        engine:
          list-mode: lax
          files: ["${config-path}/engine/**", "!$test"]
          allow:
            - github.com/stackgate/stackgate/engine/internal/
            - github.com/stackgate/stackgate/engine/result
            - github.com/stackgate/stackgate/internal/
          deny: *ours
        below-sources:
          list-mode: lax
          files: ["${config-path}/engine/internal/**", "!${config-path}/engine/internal/source/**", "!$test"]
          deny:
            - {pkg: github.com/stackgate/stackgate/engine/internal/source, desc: only engine picks a source}
        eval:
          list-mode: lax
          files: ["${config-path}/engine/internal/{eval,known,values}/**", "!$test"]
          allow:
            - github.com/stackgate/stackgate/engine/internal/eval
            - github.com/stackgate/stackgate/engine/internal/known
            - github.com/stackgate/stackgate/engine/internal/planjson
            - github.com/stackgate/stackgate/engine/internal/values
            - github.com/stackgate/stackgate/engine/result
            - github.com/stackgate/stackgate/internal/
          deny: *ours
        floor:
          list-mode: lax
          files: ["${config-path}/internal/**", "!$test"]
          allow:
            - github.com/stackgate/stackgate/engine/result
            - github.com/stackgate/stackgate/internal/
          deny: *ours
        result-and-plandoc:
          list-mode: lax
          files: ["${config-path}/engine/result/**", "${config-path}/internal/plandoc/**", "!$test"]
          allow:
            - github.com/stackgate/stackgate/internal/plandoc
          deny: *ours
        deprecated:
          list-mode: lax
          files: ["$all"]
          deny:
            - {pkg: github.com/stackgate/stackgate/engine/funcs, desc: only for programs outside}
            - {pkg: github.com/stackgate/stackgate/engine/stack, desc: only for programs outside}
            - {pkg: github.com/stackgate/stackgate/engine/standin, desc: only for programs outside}
            - {pkg: github.com/stackgate/stackgate/engine/terraform, desc: only for programs outside}
        test-helpers:
          list-mode: lax
          files: ["${config-path}/**", "!${config-path}/internal/{bench,testprovider}/**", "!$test"]
          deny:
            - {pkg: github.com/stackgate/stackgate/action/internal/githubtest, desc: only for tests}
            - {pkg: github.com/stackgate/stackgate/internal/fakests, desc: only for tests}
            - {pkg: github.com/stackgate/stackgate/internal/testenv, desc: only for tests}
            - {pkg: github.com/stackgate/stackgate/internal/testprovider, desc: only for tests}
    errcheck:
      exclude-functions:
        - (*strings.Builder).WriteString
        - (net/http.ResponseWriter).Write
    gocritic:
      disabled-checks: [appendAssign, ifElseChain]
    gocyclo:
      min-complexity: 25
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      rules:
        - name: context-as-argument
          arguments: [{allowTypesBefore: "*testing.T,testing.TB"}]
        - name: error-naming
        - name: error-return
        - name: exported
          arguments: [disableStutteringCheck, disableChecksOnMethods]
        - name: indent-error-flow
        - name: package-comments
        - name: receiver-naming
        - name: superfluous-else
        - name: unreachable-code
        - name: var-naming
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/stackgate/stackgate]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
