name: stackgate
description: A policy gate for Terraform Stacks, root modules and saved plans, with one comment and one status.
branding: {icon: shield, color: purple}

# The program supplies the defaults. An input that may repeat takes one value on each line.
inputs:
  path:
    description: Check the targets at or below these directories, one on each line. Default is the working directory.
  policy:
    description: Policy folders, bundles, git or OCI addresses, or builtin, one on each line. Default is policy/ if it exists, else builtin.
  data:
    description: Folders of JSON and YAML data for policies, one on each line.
  namespace:
    description: Packages of whole-plan policies to run, one on each line. Default is main.
  all-namespaces:
    description: If true, run the whole-plan policies in every package.
  config:
    description: The settings file. Default is .stackgate.hcl.
  plan:
    description: Saved plans to judge instead of planning, one file or glob on each line.
  var:
    description: Root variables as NAME=VALUE, one on each line. They win over var-file.
  var-file:
    description: Files of root variables, one on each line.
  state:
    description: The folder that holds a stack's prior state, as <deployment>.tfstate.
  destroy:
    description: If true, plan destruction.
  preview:
    description: If true, plan with stand-in providers and no credentials. Default is true for forks only.
  facts:
    description: Files that give a preview the values of data sources, one on each line. A pull request gets those of its base.
  terraform:
    description: The Terraform or OpenTofu to run. Default is the one on PATH, else a verified download.
  terragrunt:
    description: The Terragrunt to run. Default is the one on PATH.
  parallel:
    description: How many targets to plan at once.
  timeout:
    description: How long the check may take, such as 10m.
  deployment:
    description: Check only these deployments, one on each line.
  changed-since:
    description: Check only what changes since this git ref can affect, or none for everything. Default on a pull request is its base.
  base:
    description: Also plan this git ref, or none. Default on a pull request is its base.
  shard:
    description: Check only the part I/N, and post nothing. A job in merge mode posts the whole.
  on-unknown:
    description: Whether to warn or block when an answer depends on an unknown value. Default is warn, but block for forks.
  block-existing:
    description: If true, findings on untouched resources block too.
  allow-touched:
    description: If true, excuse an old finding on an updated resource when nothing that its rule reads has changed.
  approved:
    description: Reviewed results that must list every change, one file on each line, or auto for those of the pull requests that a push merged.
  approved-workflow:
    description: With approved set to auto, the file of the workflow that checks pull requests. Default is the running one.
  show-values:
    description: If true, show the old and new values of what changes.
  format:
    description: The format of the report in the log or in output. One of text, json, markdown, sarif and junit.
  output:
    description: A file to write the report to, as well as the log.
  log-level:
    description: If debug, log each stage, child process and decision.
  mode:
    description: One of check (the default), audit, which judges what exists, list, which only gives the matrix of shards, and merge, which publishes their results.
  shards:
    description: In list mode, the most shards to divide the work into. Default is one for each deployment.
  results:
    description: In merge mode, the folder that holds the shards' result files.
  name:
    description: The name of the commit status. Give each gate of a repository its own. Default is stackgate.
  working-directory:
    description: The directory that other paths start at. Default is the workspace.
  comment-author:
    description: The login of github-token, if that belongs to an App of your own, such as my-app[bot].
  cache:
    description: If false, neither restore nor save the program, providers and schemas.
  github-token:
    description: The token that fetches the base commit and posts the results. Terraform never gets it.
    default: ${{ github.token }}
  teams-token:
    description: A token that can read the organisation's members, for overrides by teams. It is used for nothing else.

outputs:
  verdict:
    description: One of pass, fail and error, or empty for a pull request that is merged.
    value: ${{ steps.gate.outputs.verdict }}
  blocking:
    description: How many findings block.
    value: ${{ steps.gate.outputs.blocking }}
  warnings:
    description: How many findings are advisory.
    value: ${{ steps.gate.outputs.warnings }}
  unknown:
    description: How many checks are undecided, whether or not they block.
    value: ${{ steps.gate.outputs.unknown }}
  result-file:
    description: The path of the result as JSON.
    value: ${{ steps.gate.outputs.result-file }}
  sarif-file:
    description: The path of the result as SARIF.
    value: ${{ steps.gate.outputs.sarif-file }}
  matrix:
    description: A job matrix. In list mode it has the shards, and otherwise the targets and deployments that were checked.
    value: ${{ steps.gate.outputs.matrix }}

# GitHub files a cache under the ref of the run that saves it, and a branch never
# reads a pull request's. But pull_request_target and its like run a pull request's
# code under the default branch's ref, so scripts/install-action lets few events save.
runs:
  using: composite
  steps:
    - id: setup
      name: Choose the cache keys
      shell: bash
      env:
        ACTION_PATH: ${{ github.action_path }}
        ACTION_REPOSITORY: ${{ github.action_repository }}
        ACTION_REF: ${{ github.action_ref }}
        USE_CACHE: ${{ inputs.cache }}
      run: bash "$ACTION_PATH/scripts/install-action" locate

    - id: program-cache
      if: steps.setup.outputs.restore == 'true'
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ steps.setup.outputs.bin }}
        key: ${{ steps.setup.outputs.program-key }}

    - id: download
      name: Download the release
      shell: bash
      env:
        ACTION_PATH: ${{ github.action_path }}
        BIN: ${{ steps.setup.outputs.bin }}
        ORIGIN: ${{ steps.setup.outputs.origin }}
        REF: ${{ steps.setup.outputs.ref }}
        UPSTREAM: ${{ steps.setup.outputs.upstream }}
      run: bash "$ACTION_PATH/scripts/install-action" download "$BIN" "$ORIGIN" "$REF" "$UPSTREAM"

    - if: steps.download.outputs.needs-go == 'true'
      uses: actions/setup-go@924ae3a1cded613372ab5595356fb5720e22ba16 # v6.5.0
      with:
        go-version: stable
        cache: false

    - if: steps.download.outputs.build == 'true'
      name: Build from source
      shell: bash
      env:
        ACTION_PATH: ${{ github.action_path }}
        BIN: ${{ steps.setup.outputs.bin }}
      run: bash "$ACTION_PATH/scripts/install-action" build "$BIN"

    # The program is saved before any code of the pull request has run.
    - if: steps.setup.outputs.save == 'true' && steps.program-cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ steps.setup.outputs.bin }}
        key: ${{ steps.setup.outputs.program-key }}

    - id: provider-cache
      if: steps.setup.outputs.restore == 'true' && inputs.mode != 'list' && inputs.mode != 'merge'
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ steps.setup.outputs.cache }}
        key: ${{ steps.setup.outputs.provider-key }}
        restore-keys: ${{ steps.setup.outputs.provider-prefix }}

    - id: gate
      name: Run stackgate
      shell: bash
      env:
        STACKGATE_BIN: ${{ steps.setup.outputs.bin }}
        STACKGATE_CACHE: ${{ steps.setup.outputs.cache }}
        INPUT_PATH: ${{ inputs.path }}
        INPUT_POLICY: ${{ inputs.policy }}
        INPUT_DATA: ${{ inputs.data }}
        INPUT_NAMESPACE: ${{ inputs.namespace }}
        INPUT_ALL_NAMESPACES: ${{ inputs.all-namespaces }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_PLAN: ${{ inputs.plan }}
        INPUT_VAR: ${{ inputs.var }}
        INPUT_VAR_FILE: ${{ inputs.var-file }}
        INPUT_STATE: ${{ inputs.state }}
        INPUT_DESTROY: ${{ inputs.destroy }}
        INPUT_PREVIEW: ${{ inputs.preview }}
        INPUT_TERRAFORM: ${{ inputs.terraform }}
        INPUT_PARALLEL: ${{ inputs.parallel }}
        INPUT_TIMEOUT: ${{ inputs.timeout }}
        INPUT_DEPLOYMENT: ${{ inputs.deployment }}
        INPUT_CHANGED_SINCE: ${{ inputs.changed-since }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_SHARD: ${{ inputs.shard }}
        INPUT_ON_UNKNOWN: ${{ inputs.on-unknown }}
        INPUT_BLOCK_EXISTING: ${{ inputs.block-existing }}
        INPUT_ALLOW_TOUCHED: ${{ inputs.allow-touched }}
        INPUT_APPROVED: ${{ inputs.approved }}
        INPUT_APPROVED_WORKFLOW: ${{ inputs.approved-workflow }}
        INPUT_SHOW_VALUES: ${{ inputs.show-values }}
        INPUT_FACTS: ${{ inputs.facts }}
        INPUT_TERRAGRUNT: ${{ inputs.terragrunt }}
        INPUT_FORMAT: ${{ inputs.format }}
        INPUT_OUTPUT: ${{ inputs.output }}
        INPUT_LOG_LEVEL: ${{ inputs.log-level }}
        INPUT_MODE: ${{ inputs.mode }}
        INPUT_SHARDS: ${{ inputs.shards }}
        INPUT_RESULTS: ${{ inputs.results }}
        INPUT_NAME: ${{ inputs.name }}
        INPUT_WORKING_DIRECTORY: ${{ inputs.working-directory }}
        INPUT_COMMENT_AUTHOR: ${{ inputs.comment-author }}
        INPUT_GITHUB_TOKEN: ${{ inputs.github-token }}
        INPUT_TEAMS_TOKEN: ${{ inputs.teams-token }}
      run: exec "$STACKGATE_BIN/stackgate" action

    - if: >-
        !cancelled() && steps.setup.outputs.save == 'true' && steps.provider-cache.outcome == 'success' &&
        steps.provider-cache.outputs.cache-hit != 'true' && steps.gate.outputs.verdict != 'error' &&
        steps.gate.outputs.matrix != '{"include":[]}'
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ steps.setup.outputs.cache }}
        key: ${{ steps.setup.outputs.provider-key }}
