# Keeps a corpus fresh. Put it in .github/workflows/ of a repository that holds the corpus in `corpus/`.
# Set the variable SKILLCORPUS to the tool's git URL with a commit, and the secret CRAWL_TOKEN to a token that may search code.
name: Refresh the corpus

on:
  schedule:
    - cron: "17 3 * * 1"
  workflow_dispatch:

permissions:
  contents: write

concurrency: refresh

jobs:
  refresh:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: npm install --prefix "$RUNNER_TEMP/tool" "$SKILLCORPUS" && echo "$RUNNER_TEMP/tool/node_modules/.bin" >> "$GITHUB_PATH"
        env:
          SKILLCORPUS: ${{ vars.SKILLCORPUS }}
      - run: skillcorpus build --base latest --refresh --if-changed
        env:
          GH_TOKEN: ${{ secrets.CRAWL_TOKEN }}
      - name: Commit the new version, if there is one
        run: |
          git add corpus
          git diff --cached --quiet && exit 0
          git -c user.name=github-actions -c user.email=github-actions@users.noreply.github.com commit -m "Refresh the corpus"
          git push
