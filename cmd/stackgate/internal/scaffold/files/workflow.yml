name: stackgate
on:
  pull_request: {types: [opened, synchronize, reopened, edited]}
  pull_request_review: {types: [submitted, edited, dismissed]}
  merge_group:
permissions: {contents: read, pull-requests: write, checks: write, statuses: write}
concurrency: stackgate-${{ github.ref }}
jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with: {persist-credentials: false}
      # Add `with: {preview: true}` below, or sign in to your cloud here. That takes the permission
      # `id-token: write`, which forks never get, so give the step this condition:
      #   if: github.event_name == 'merge_group' || github.event.pull_request.head.repo.full_name == github.repository
      - uses: stackgate/stackgate@v1
