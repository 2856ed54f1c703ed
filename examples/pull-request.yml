# Checks every skill on each pull request, and evaluates those that changed. Put this file in .github/workflows/.
# Set the variables SKILLCORPUS_URL and SKILLCORPUS_COMMIT to the tool's git URL and a commit of it. For the evaluation,
# also set the variables MODEL and MODEL_URL and the secret MODEL_KEY. A pull request from a fork gets no secret, so it
# is only checked.
name: Skills

on: pull_request

permissions:
  contents: read

jobs:
  skills:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 2 # The commit that is checked out merges the pull request, so its first parent is the base.
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - name: Install skillcorpus and its sandbox
        env:
          URL: ${{ vars.SKILLCORPUS_URL }}
          COMMIT: ${{ vars.SKILLCORPUS_COMMIT }}
        run: |
          sudo apt-get update && sudo apt-get install --yes bubblewrap
          sudo sysctl --write kernel.apparmor_restrict_unprivileged_userns=0
          git clone --quiet "$URL" "$RUNNER_TEMP/tool"
          cd "$RUNNER_TEMP/tool"
          git checkout --quiet "$COMMIT"
          npm ci
          npm link
      - run: skillcorpus check . --format github
      - name: Evaluate the skills that changed
        if: vars.MODEL && github.event.pull_request.head.repo.full_name == github.repository
        env:
          MODEL: ${{ vars.MODEL }}
          MODEL_URL: ${{ vars.MODEL_URL }}
          SKILLCORPUS_MODEL_KEY: ${{ secrets.MODEL_KEY }}
        run: skillcorpus evaluate . --baseline HEAD^ --out "$RUNNER_TEMP/evaluation" --model "$MODEL" --base-url "$MODEL_URL"
      - uses: actions/upload-artifact@v6
        if: always()
        with:
          name: reports
          path: ${{ runner.temp }}/evaluation/**/reports
          if-no-files-found: ignore
