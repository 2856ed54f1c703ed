# Refreshes a corpus every week, and proposes the new version as a pull request for the curator to read.
# Put this file in .github/workflows/ of a repository that holds the corpus in `corpus/`.
# Set the variables SKILLCORPUS_URL and SKILLCORPUS_COMMIT to the tool's git URL and a commit of it, and the secret
# CRAWL_TOKEN to a token with no scopes. Allow Actions to create pull requests in the repository's settings.
# The saved state holds skills' texts, and a pull request shows its copies, so use a private repository.
name: Refresh the corpus

on:
  schedule:
    - cron: "17 3 * * 1"
    # GitHub deletes a saved state that has not been read for seven days, so this run only reads it.
    - cron: "17 3 * * 4"
  workflow_dispatch:

permissions: {}

concurrency: refresh

jobs:
  # This job runs install scripts and reads strangers' files, so it never holds a token that can write.
  build:
    runs-on: ubuntu-latest
    permissions:
      contents: read
    outputs:
      version: ${{ steps.refresh.outputs.version }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - name: Install skillcorpus
        env:
          URL: ${{ vars.SKILLCORPUS_URL }}
          COMMIT: ${{ vars.SKILLCORPUS_COMMIT }}
        run: |
          git clone --quiet "$URL" "$RUNNER_TEMP/tool"
          cd "$RUNNER_TEMP/tool"
          git checkout --quiet "$COMMIT"
          npm ci
          npm link
      - uses: actions/cache/restore@v5
        with:
          path: |
            corpus/.cache
            corpus/*/candidates.jsonl
          key: corpus-state-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: corpus-state-
      - name: Refresh, verify and compare
        id: refresh
        if: github.event.schedule != '17 3 * * 4'
        # A job is killed after six hours, and then saves nothing.
        timeout-minutes: 320
        env:
          GH_TOKEN: ${{ secrets.CRAWL_TOKEN }}
        run: |
          skillcorpus build --base latest --refresh --if-changed --json > "$RUNNER_TEMP/build.json"
          if [ "$(jq .isUnchanged "$RUNNER_TEMP/build.json")" = true ]; then exit 0; fi
          version=$(jq -r .name "$RUNNER_TEMP/build.json")
          base=$(jq -r .base.name "corpus/$version/manifest.json")
          skillcorpus verify "corpus/$version"
          mkdir "$RUNNER_TEMP/proposal"
          skillcorpus diff "corpus/$base" "corpus/$version" > "$RUNNER_TEMP/proposal/diff.txt"
          git add corpus
          git diff --cached --binary > "$RUNNER_TEMP/proposal/version.patch"
          echo "version=$version" >> "$GITHUB_OUTPUT"
      # The state is saved after a failure too, so that the next run goes on from where this one stopped.
      # The lists of candidates are saved with it, since a large corpus keeps them out of git.
      - uses: actions/cache/save@v5
        if: always() && steps.refresh.outcome != 'skipped'
        with:
          path: |
            corpus/.cache
            corpus/*/candidates.jsonl
          key: corpus-state-${{ github.run_id }}-${{ github.run_attempt }}
      - uses: actions/upload-artifact@v6
        if: steps.refresh.outputs.version
        with:
          name: proposal
          path: ${{ runner.temp }}/proposal
          retention-days: 1

  propose:
    needs: build
    if: needs.build.outputs.version
    runs-on: ubuntu-latest
    permissions:
      contents: write
      pull-requests: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v7
        with:
          name: proposal
          path: ${{ runner.temp }}/proposal
      - name: Open a pull request
        env:
          GH_TOKEN: ${{ github.token }}
          VERSION: ${{ needs.build.outputs.version }}
        run: |
          branch="refresh-$VERSION-$GITHUB_RUN_ID"
          git switch --create "$branch"
          git apply --index --include "corpus/*" "$RUNNER_TEMP/proposal/version.patch"
          git -c user.name=github-actions -c user.email=github-actions@users.noreply.github.com commit --quiet -m "Add $VERSION"
          git push origin "$branch"
          # Indenting the diff keeps the names of strangers' skills from being read as Markdown.
          head -c 50000 "$RUNNER_TEMP/proposal/diff.txt" | sed 's/^/    /' > "$RUNNER_TEMP/body.md"
          gh pr create --title "Add $VERSION" --body-file "$RUNNER_TEMP/body.md"
