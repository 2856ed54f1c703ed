import { setTimeout as sleep } from "node:timers/promises";
import { engineScript } from "./engines.js";

/** Stands in for SkillEvaluator. A package's file `score` is its score, and its file `do` is run first. */
export const EVALUATOR = engineScript(`for out; do :; done; [ -f "$2/do" ] && . "$2/do"
  s=$(cat "$2/score" 2>/dev/null || echo 50); d='{"score": '$s'}'
  f='{"check_name": "pipe (TM2)", "severity": "high", "message": "Piped to a shell: a matched line", "file_path": "'$2'/SKILL.md"}'
  q='{"check_name": "quality", "severity": "low", "message": "No examples", "suggestion": "Add one", "file_path": "SKILL.md"}'
  echo '{"overall_status": "failed", "results": [{"validator": "Security Scan", "findings": ['$f, $f']},
    {"validator": "QUALITY", "findings": ['$q']},
    {"validator": "Schema & Repository Governance", "findings": [{"check_name": "author", "severity": "critical"}]}],
    "quality_summary": [{"overall_score": '$s', "dimensions": {"correctness": '$d', "discoverability": '$d', "reliability": '$d', "efficiency": '$d'}}]}' > "$out/skillevaluator-x.json"`);

/** A visitor's side of the API. */
export function clientFor(url) {
  const call = async (path, body, headers = {}) => {
    const sent = body && {
      method: "POST",
      body: JSON.stringify(body),
      headers: { "content-type": "application/json", ...headers },
    };
    const reply = await fetch(`${url}/api/v1/${path}`, sent);
    return { code: reply.status, retryAfter: reply.headers.get("retry-after"), ...(await reply.json()) };
  };
  const until = async (id, isThere = ({ status }) => status !== "queued" && status !== "running") => {
    for (; ; await sleep(25)) {
      const job = await call(`jobs/${id}`);
      if (isThere(job)) return job;
    }
  };
  const lookUp = async (address) => until((await call("lookups", { url: address })).job);
  const submit = async (address, category) => {
    const { id, result } = await lookUp(address);
    return (await call("submissions", { lookup: id, paths: result.skills.map(({ path }) => path), category })).jobs;
  };
  const check = async (address, category) => Promise.all((await submit(address, category)).map((id) => until(id)));
  return { url, call, until, lookUp, submit, check };
}
