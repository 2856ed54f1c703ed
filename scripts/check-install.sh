#!/usr/bin/env bash
# Follows the README's install commands in a fresh copy of the project, with the newest Node and npm to be had.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

if command -v micromamba >/dev/null; then
  micromamba create --yes --quiet --prefix "$work/node" --channel conda-forge nodejs
else
  npm install --silent --prefix "$work" node@latest
  ln -s "$work"/node_modules/node/node_modules/node-* "$work/node"
fi
export PATH=$work/global/bin:$work/node/bin:$PATH npm_config_prefix=$work/global npm_config_nodedir=$work/node JOBS=max
npm install --silent --global npm@latest
hash -r
echo "Installing with Node $(node --version) and npm $(npm --version)."

mkdir "$work/skillcorpus" "$work/project"
git -C "$root" ls-files -z --cached --others --exclude-standard | tar -C "$root" --null -T - -c | tar -C "$work/skillcorpus" -x
cd "$work/skillcorpus"
npm ci
npm start
npm install --global .
skillcorpus verify sample-corpus/v1

cd "$work/project"
echo '{}' >package.json
npm install ../skillcorpus
node --input-type=module --eval 'import { build } from "skillcorpus"; await build({ sample: true });'
test -f sample-corpus/v1/manifest.json
