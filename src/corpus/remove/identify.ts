import { z } from "zod";
import { endpointsFrom } from "../../clients/github/endpoints.js";
import { lookForToken } from "../../clients/github/token.js";
import { readCandidates, type Version } from "../../format/version.js";
import {
  formatTarget,
  type HostIds,
  isOnHost,
  keysOfSkill,
  keysOfTarget,
  nameOf,
  type SkillRef,
  type Target,
} from "../../rules/target.js";
import { UsageError } from "../../support/errors.js";
import { askOnce } from "../../support/http.js";
import { encodePath } from "../../support/text.js";
import { tryParseJson } from "../../support/validate.js";

export interface Lookup {
  /** `not-needed` is for an entry's id, and for a corpus that has nothing from the configured GitHub. */
  status: "found" | "unknown-to-host" | "unanswered" | "not-needed";
  ids?: HostIds | undefined;
}

const ANSWER_SECONDS = 15;
const numbered = z.object({ id: z.int() });

/** Asks GitHub for the id behind a name, which is what outlasts a rename. */
export async function lookUpIds(
  target: Target,
  versions: Version[],
  env: NodeJS.ProcessEnv,
  signal?: AbortSignal,
): Promise<Lookup> {
  const { host, api } = endpointsFrom(env);
  const isUsed =
    versions.length === 0 ||
    versions.some(
      ({ manifest }) => manifest.entries.some((entry) => entry.host === host) || manifest.coverage.length > 0,
    );
  if (target.kind === "id" || !isOnHost(target, host) || !isUsed) return { status: "not-needed" };
  const url = `${api}/${target.kind === "owner" ? "users" : "repos"}/${encodePath(nameOf(target))}`;
  const options = { env, signal, requestSeconds: ANSWER_SECONDS };
  const token = await lookForToken(host, env);
  let answer = await askOnce(url, token ? { authorization: `token ${token}` } : {}, options);
  if (token && answer && [401, 403].includes(answer.status)) answer = await askOnce(url, {}, options);
  if (answer?.status === 404) return { status: "unknown-to-host" };
  const id = answer?.status === 200 ? numbered.safeParse(tryParseJson(answer.text)).data?.id : undefined;
  if (id === undefined) return { status: "unanswered" };
  return { status: "found", ids: target.kind === "owner" ? { host, ownerId: id } : { host, repositoryId: id } };
}

/** Where a URL's branch may hold slashes, takes the one reading that names a known skill, or refuses. */
export async function resolveBranch(
  target: Target,
  versions: Version[],
  sightings: () => Iterable<SkillRef>,
): Promise<Target> {
  if (target.kind !== "repository" || !target.readings) return target;
  const paths = [target.path, ...target.readings.filter(Boolean)];
  const byKey = new Map(paths.map((path) => [keysOfTarget({ ...target, path, readings: undefined })[0], path]));
  const known = new Set<string | null>();
  const note = (skill: SkillRef): void => {
    if (skill.repository.toLowerCase() !== target.repository.toLowerCase()) return;
    for (const key of keysOfSkill(skill)) if (byKey.has(key)) known.add(byKey.get(key) ?? null);
  };
  for (const version of versions) for await (const candidate of readCandidates(version)) note(candidate);
  for (const sighting of sightings()) note(sighting);
  const [path, another] = known;
  if (path !== undefined && another === undefined) return { ...target, path, readings: undefined };
  throw new UsageError(
    `The branch in that URL may hold slashes, and ${path === undefined ? "no" : "more than one"} reading ` +
      "of it names a known skill. Nothing was recorded. " +
      `Give ${formatTarget({ ...target, path: null })}/PATH, or a URL with the commit.`,
  );
}
