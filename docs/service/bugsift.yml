# Comments on a new issue with its likely duplicates and files.
name: bugsift

on:
  issues:
    types: [opened]
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

permissions: {}

defaults:
  run:
    shell: bash

jobs:
  # A run that an issue starts may read caches but not write them, so this job saves them.
  prepare:
    if: github.event_name != 'issues'
    runs-on: ubuntu-24.04
    permissions:
      contents: read
      issues: read
      pull-requests: read
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      - id: program
        uses: actions/cache@v4
        with:
          path: ~/bugsift/bin
          key: bugsift-program-${{ vars.BUGSIFT_COMMIT }}
      - name: Build bugsift
        if: steps.program.outputs.cache-hit != 'true'
        working-directory: ${{ runner.temp }}
        env:
          SOURCE: ${{ vars.BUGSIFT_SOURCE }}
          COMMIT: ${{ vars.BUGSIFT_COMMIT }}
        run: cargo install --locked --git "$SOURCE" --rev "$COMMIT" --root ~/bugsift bugsift-cli
      - name: Export the issues
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          # shellcheck disable=SC2016
          gh api graphql --paginate -F owner='{owner}' -F name='{repo}' -f query='
            query($owner: String!, $name: String!, $endCursor: String) {
              repository(owner: $owner, name: $name) {
                issues(first: 50, after: $endCursor) {
                  totalCount
                  pageInfo { hasNextPage endCursor }
                  nodes {
                    number title body url state stateReason createdAt closedAt
                    labels(first: 50) { nodes { name } }
                    duplicateOf { number url }
                    comments(last: 100) { nodes { body createdAt authorAssociation } }
                    closedByPullRequestsReferences(first: 10, includeClosedPrs: true) {
                      nodes { number url merged mergeCommit { oid } }
                    }
                  }
                }
              }
            }' > "$RUNNER_TEMP/issues.json"
      - name: Index the issues and the code
        run: |
          export PATH=~/bugsift/bin:$PATH BUGSIFT_CACHE=~/bugsift/data/cache
          bugsift import "$RUNNER_TEMP/issues.json" --store ~/bugsift/data/store
          bugsift train --store ~/bugsift/data/store
      - uses: actions/cache/save@v4
        with:
          path: ~/bugsift/data
          key: bugsift-data-${{ vars.BUGSIFT_COMMIT }}-${{ github.run_id }}-${{ github.run_attempt }}

  comment:
    if: github.event_name == 'issues'
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: read
      issues: write
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/cache/restore@v4
        with:
          path: ~/bugsift/bin
          key: bugsift-program-${{ vars.BUGSIFT_COMMIT }}
          fail-on-cache-miss: true
      - uses: actions/cache/restore@v4
        with:
          path: ~/bugsift/data
          key: bugsift-data-${{ vars.BUGSIFT_COMMIT }}-${{ github.run_id }}
          restore-keys: bugsift-data-${{ vars.BUGSIFT_COMMIT }}-
          fail-on-cache-miss: true
      - name: Fetch the issues filed since the scheduled run
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          gh issue list --limit 100 --json number,title,body,url,state,createdAt,labels \
            > "$RUNNER_TEMP/open.json"
      - name: Search
        # The issue's text is read from the event's file, and never passes through the shell.
        run: |
          export PATH=~/bugsift/bin:$PATH BUGSIFT_CACHE=~/bugsift/data/cache
          bugsift import "$RUNNER_TEMP/open.json" --store ~/bugsift/data/store
          ask=(--report "$GITHUB_EVENT_PATH" --store ~/bugsift/data/store --markdown)
          bugsift duplicates "${ask[@]}" > "$RUNNER_TEMP/duplicates.md"
          bugsift locate "${ask[@]}" --top 3 --threshold 0.2 > "$RUNNER_TEMP/files.md"
      - name: Comment, if anything is likely
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.issue.number }}
        run: |
          has_list() { grep -q '^1\. ' "$RUNNER_TEMP/$1.md"; }
          section() {
            if has_list "$1"; then printf '### %s\n\n%s\n\n' "$2" "$(cat "$RUNNER_TEMP/$1.md")"; fi
          }
          is_bug() {
            jq -e '[.issue | .type, .labels[]? | .name // ""] | any(test("\\bbug\\b"; "i"))' \
              "$GITHUB_EVENT_PATH" > /dev/null
          }
          {
            section duplicates 'Likely duplicates'
            # Some file comes first for any text, even a question or a word of thanks.
            if is_bug || has_list duplicates; then section files 'Files to look at first'; fi
          } > "$RUNNER_TEMP/comment.md"
          if [ -s "$RUNNER_TEMP/comment.md" ]; then
            gh issue comment "$NUMBER" --body-file "$RUNNER_TEMP/comment.md"
          fi
