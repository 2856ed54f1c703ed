import type { PackageFile } from "../../rules/package.js";
import { EXECUTABLE_MODE, REGULAR_MODE } from "../../rules/tree-file.js";
import type { Case } from "../cases/cases.js";
import { CANNED_FOLDER, quoted } from "./shell.js";

/** A `curl` that gives a case's canned replies, and fails on any other address as it would with no network. */
export function cannedCurl(replies: Case["input"]["http"]): PackageFile[] {
  const longestFirst = replies.toSorted((a, b) => b.url.length - a.url.length);
  const branches = longestFirst.map(({ url, status }, at) => `    ${quoted(url)}*) reply=${at} status=${status} ;;`);
  const script = `#!/bin/bash
reply= status= out= format= fails= previous=
for word in "$@"; do
  case "$previous" in
    -o|--output|-[a-zA-Z]*o) out=$word ;;
    -w|--write-out) format=$word ;;
  esac
  case "$word" in
${branches.join("\n")}
    --fail*|-f|-f[sSL]*|-[sSL]*f) fails=yes ;;
  esac
  previous=$word
done
if [ -z "$reply" ]; then echo "curl: (6) Could not resolve host" >&2; exit 6; fi
if [ -n "$fails" ] && [ "$status" -ge 400 ]; then echo "curl: (22) The server answered $status" >&2; exit 22; fi
if [ -n "$out" ]; then cat ${CANNED_FOLDER}/$reply > "$out"; else cat ${CANNED_FOLDER}/$reply; fi
case "$format" in *http_code*) echo "$status" ;; esac
`;
  return [
    { path: "curl", mode: EXECUTABLE_MODE, bytes: Buffer.from(script) },
    ...longestFirst.map(({ body }, at) => ({ path: String(at), mode: REGULAR_MODE, bytes: Buffer.from(body) })),
  ];
}
