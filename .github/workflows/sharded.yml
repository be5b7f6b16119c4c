# A reusable workflow that spreads one gate over many runners, and still gives
# one comment and one status. docs/action.md shows how to call it.
name: sharded

on:
  workflow_call:
    inputs:
      shards:
        description: The most runners to use.
        type: number
        default: 8
      path:
        description: As for the Action.
        type: string
      policy:
        description: As for the Action.
        type: string
      config:
        description: As for the Action.
        type: string
      preview:
        description: As for the Action.
        type: string
      name:
        description: The name of the commit status.
        type: string
        default: stackgate
      runs-on:
        description: The label of the runners.
        type: string
        default: ubuntu-latest
      setup:
        description: Bash to run before each shard plans, to install tools or sign in to a cloud. It is skipped for a fork, which gets no secrets.
        type: string
    secrets:
      setup-secret:
        description: Given to setup as SETUP_SECRET.
        required: false
      teams-token:
        description: As for the Action.
        required: false
    outputs:
      verdict:
        description: One of pass, fail and error.
        value: ${{ jobs.gate.outputs.verdict }}

jobs:
  list:
    runs-on: ${{ inputs.runs-on }}
    outputs:
      matrix: ${{ steps.list.outputs.matrix }}
    steps:
      - uses: actions/checkout@fbc6f3992d24b796d5a048ff273f7fcc4a7b6c09 # v5.1.0
        with:
          persist-credentials: false
      - id: list
        uses: stackgate/stackgate@v1
        # The one shard that it gives after an error meets that error again, and carries it to the comment.
        continue-on-error: true
        with:
          mode: list
          shards: ${{ inputs.shards }}
          path: ${{ inputs.path }}
          policy: ${{ inputs.policy }}
          config: ${{ inputs.config }}
          preview: ${{ inputs.preview }}

  shard:
    name: shard ${{ matrix.shard }}
    needs: list
    runs-on: ${{ inputs.runs-on }}
    strategy:
      fail-fast: false
      matrix:
        include: ${{ fromJSON(needs.list.outputs.matrix).include }}
    steps:
      - uses: actions/checkout@fbc6f3992d24b796d5a048ff273f7fcc4a7b6c09 # v5.1.0
        with:
          persist-credentials: false
      - if: >-
          inputs.setup != '' && (!github.event.pull_request || inputs.preview == 'false' ||
          github.event.pull_request.head.repo.full_name == github.repository)
        name: Set up
        shell: bash
        env:
          SETUP: ${{ inputs.setup }}
          SETUP_SECRET: ${{ secrets.setup-secret }}
        run: eval "$SETUP"
      - id: check
        uses: stackgate/stackgate@v1
        # The verdict is the last job's to give, since a review may lift a shard's findings.
        continue-on-error: true
        with:
          shard: ${{ matrix.shard }}
          path: ${{ inputs.path }}
          policy: ${{ inputs.policy }}
          config: ${{ inputs.config }}
          preview: ${{ inputs.preview }}
      - id: artifact
        name: Name the result
        shell: bash
        env:
          SHARD: ${{ matrix.shard }}
        run: echo "number=${SHARD%/*}" >>"$GITHUB_OUTPUT"
      # A merged pull request has no result. Any other that is missing, the last job reports.
      - if: steps.check.outputs.result-file != ''
        uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: ${{ inputs.name }}.shard.${{ steps.artifact.outputs.number }}
          path: ${{ steps.check.outputs.result-file }}
          if-no-files-found: error
          overwrite: true
          retention-days: 7

  gate:
    needs: shard
    # GitHub counts a skipped job as passed, so this one runs whatever became of the others.
    if: always()
    runs-on: ${{ inputs.runs-on }}
    outputs:
      verdict: ${{ steps.merge.outputs.verdict }}
    steps:
      - uses: actions/checkout@fbc6f3992d24b796d5a048ff273f7fcc4a7b6c09 # v5.1.0
        with:
          persist-credentials: false
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        # The next step reports what is missing.
        continue-on-error: true
        with:
          pattern: ${{ inputs.name }}.shard.*
          path: ${{ runner.temp }}/shards
      - id: merge
        uses: stackgate/stackgate@v1
        with:
          mode: merge
          results: ${{ runner.temp }}/shards
          name: ${{ inputs.name }}
          policy: ${{ inputs.policy }}
          config: ${{ inputs.config }}
          preview: ${{ inputs.preview }}
          teams-token: ${{ secrets.teams-token }}
      # What a push with `approved: auto` looks for.
      - if: ${{ !cancelled() && github.event.pull_request && steps.merge.outputs.verdict == 'pass' }}
        uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        continue-on-error: true
        with:
          name: ${{ inputs.name }}-result
          path: ${{ steps.merge.outputs.result-file }}
          overwrite: true
