name: stackgate
on:
  pull_request: {types: [opened, synchronize, reopened, edited]}
  pull_request_review: {types: [submitted, edited, dismissed]}
  merge_group:
permissions: {contents: read, pull-requests: write, checks: write}
concurrency: stackgate-${{ github.ref }}
jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with: {persist-credentials: false}
      # Sign in to your cloud here, or add `with: {preview: true}` below.
      - uses: stackgate/stackgate@v1
