#!/usr/bin/env bash
# Installs the packed tarball outside the checkout, with no development dependencies, and runs every command from it.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
started=()
trap 'kill "${started[@]}" 2>/dev/null || true; rm -rf "$work"' EXIT
cd "$work"

npm pack --silent --ignore-scripts --pack-destination . "$root" >/dev/null
npm install --silent --omit=dev --ignore-scripts --prefix "$work" ./skillcorpus-*.tgz
# Compiling better-sqlite3 again would take minutes and show nothing.
cp -r "$root/node_modules/better-sqlite3/build" node_modules/better-sqlite3/
export PATH=$work/node_modules/.bin:$PATH
export GITHUB_API_URL=http://127.0.0.1:9 GITHUB_SERVER_URL=http://127.0.0.1:9
unset GH_TOKEN GITHUB_TOKEN

# A command may find fault and exit with 1. A missing package shows as Node's own error.
run() {
  local expected=$1 status=0
  shift
  skillcorpus "$@" >log 2>&1 || status=$?
  if ((status != expected)) || grep -q ERR_MODULE_NOT_FOUND log; then
    cat log
    echo "skillcorpus $* exited with $status" >&2
    exit 1
  fi
}

run 0 build --sample --dir corpus
run 0 build --sample --dir corpus --per-language 1
run 0 census --sample --dir corpus
git init --quiet authored
cp -r node_modules/skillcorpus/examples/library-desk authored/
git -C authored add .
git -C authored -c user.name=Test -c user.email=test@example.invalid commit --quiet -m One
run 0 index --from authored --out known.index
run 1 doctor
run 0 inspect node_modules/skillcorpus/examples/library-desk
id=$(node -p 'require("./corpus/v1/manifest.json").entries[0].id')
run 0 explain "$id" --dir corpus
run 0 search corpus/v1 recipes
run 1 describe corpus/v1 --model none --base-url http://127.0.0.1:9 --budget 1
run 0 fetch corpus/v1 --out packages --table texts.parquet
run 0 verify corpus/v1
run 0 diff corpus/v1 corpus/v2
run 0 review corpus/v1 --out sheet.csv
run 0 cite corpus/v1
run 0 samples --out samples
run 0 scan corpus/v1 --engine hidden-chars --results results
run 0 report results
run 1 evaluate --sample
run 0 board --import corpus/v1 --dir service
run 0 remove "$id" --dir corpus --redact
run 1 worker --queue redis://127.0.0.1:9 --engine hidden-chars
skillcorpus serve --sample --port 0 >served 2>&1 &
started+=($!)
timeout 60 sh -c 'until grep -q http://127.0.0.1 served; do sleep 0.5; done'
echo "Every command runs from the packed tarball."
