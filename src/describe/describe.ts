import { join } from "node:path";
import { z } from "zod";
import { amend, corpusOf, whileAmending } from "../corpus/amend.js";
import { DEFAULT_BUDGET, TokenBudget } from "../execution/model/budget.js";
import type { ModelOptions, ModelServer } from "../execution/model/options.js";
import { validateModelOptions } from "../execution/model/options.js";
import { fileStore, ResultCache } from "../execution/result-cache.js";
import { requireIntact } from "../format/checksums.js";
import { rulingsFor } from "../format/removals/shipped.js";
import { curationOf } from "../format/reviews/verdicts.js";
import type { Entry } from "../format/schema.js";
import { readCorpusFile } from "../format/settings/corpus-file.js";
import type { Version } from "../format/version.js";
import { FILES, readVersion } from "../format/version.js";
import type { TopicLabel } from "../rules/profile/topics.js";
import { SKILL_TOPICS, TOPIC_MEANINGS, withTopics } from "../rules/profile/topics.js";
import { compareText, Tally } from "../support/collections.js";
import { RefusedError, SkillcorpusError, UsageError } from "../support/errors.js";
import { makeIgnoredFolder } from "../support/files.js";
import type { RunOptions } from "../support/progress.js";
import { startStage } from "../support/progress.js";
import { inParallel } from "../support/tasks.js";
import { labelsFolder } from "./labels.js";
import { openingsOf } from "./texts.js";

export interface DescribeOptions extends RunOptions, Omit<ModelOptions, "judge"> {
  /** Clones that are asked for the pointers' texts before the network. */
  from?: string[] | undefined;
  /** In tokens. */
  budget?: number | undefined;
  /** How many questions are asked at once. */
  jobs?: number | undefined;
}

export interface Description {
  model: string;
  revision: number;
  /** How many entries have each topic. */
  topics: Record<string, number>;
  /** The entries that got no topic. The same command tries them again. */
  unlabelled: { id: string; reason: string }[];
  tokens: number;
}

const DEFAULT_JOBS = 4;
const TASK = `You sort agent skills by their subject. Pick the one topic that best says what this skill helps its user with.

${Object.entries(TOPIC_MEANINGS)
  .map(([topic, meaning]) => `${topic}: ${meaning}`)
  .join("\n")}`;
const ANSWER = z.object({ topic: z.enum(SKILL_TOPICS) });

/** Has a model give each entry of a version one topic, and publishes the topics as the version's next revision. */
export async function describe(path: string, options: DescribeOptions): Promise<Description> {
  if (!options.model || !options.baseUrl)
    throw new UsageError("Name the model with --model and its server with --base-url.");
  const server = validateModelOptions(options, options.env ?? process.env);
  const dir = corpusOf(path);
  await readVersion(path);
  await makeIgnoredFolder(join(dir, ".cache"));
  return whileAmending(dir, async () => {
    const version = await readVersion(path);
    const { manifest } = version;
    await requireIntact(version.folder, [FILES.manifest]);
    const budget = new TokenBudget(options.budget ?? DEFAULT_BUDGET);
    const { labelled, unlabelled } = await labelAll(version, { dir, server, budget }, options);
    if (labelled.length === 0)
      throw new SkillcorpusError(
        `No entry got a topic. For the first, ${unlabelled[0]?.reason ?? "a removal request stands"}.`,
      );
    const { reviewedTopics } = await curationOf(dir, readCorpusFile(dir));
    const entries = withTopics(manifest.entries, [...manifest.entries, ...labelled], reviewedTopics);
    const isChanged = entries.some(
      ({ topic, topicModel }, at) =>
        topic !== manifest.entries[at]?.topic || topicModel !== manifest.entries[at]?.topicModel,
    );
    const { revision } = isChanged ? await amend(version, { ...manifest, entries }, options.signal) : manifest;
    const topics = Tally.of(
      entries.flatMap(({ topic }) => topic ?? []),
      String,
    ).ranked();
    return { model: server.model, revision, topics: Object.fromEntries(topics), unlabelled, tokens: budget.tokens };
  });
}

/** The text of an entry that has been asked about before is not read again, and that of a removed one never is. */
async function labelAll(
  version: Version,
  { dir, server, budget }: { dir: string; server: ModelServer; budget: TokenBudget },
  options: DescribeOptions,
): Promise<{ labelled: ({ blob: string } & TopicLabel)[]; unlabelled: Description["unlabelled"] }> {
  const [{ Transport }, { ModelClient }, { ask }] = await Promise.all([
    import("../execution/model/transport.js"),
    import("../execution/model/client.js"),
    import("../execution/model/ask.js"),
  ]);
  const cache = new ResultCache(fileStore(ANSWER));
  const slotOf = ({ id, blob }: Entry): [string, unknown] => [
    join(labelsFolder(dir), id),
    [server.model, server.baseUrl, TASK, blob],
  ];
  const rulings = await rulingsFor(version, undefined);
  const entries = version.manifest.entries.filter((entry) => !rulings.drops(entry));
  const unasked: Entry[] = [];
  for (const entry of entries) if (!(await cache.has(...slotOf(entry)))) unasked.push(entry);
  const openings = await openingsOf(version, unasked, options);
  const transport = new Transport(server, budget, options);
  const model = new ModelClient(transport).model(server.model, { tokens: 0, calls: 0, replies: undefined });
  const step = startStage("describe", entries.length, options);
  const labelled: ({ blob: string } & TopicLabel)[] = [];
  const unlabelled: Description["unlabelled"] = [];
  const label = async (entry: Entry): Promise<void> => {
    const opening = openings.get(entry) ?? "its text was not read";
    try {
      const { value } = await cache.obtain(...slotOf(entry), () => {
        if (typeof opening === "string") throw new RefusedError(opening);
        return ask({ model, signal: options.signal }, TASK, opening, ANSWER);
      });
      labelled.push({ blob: entry.blob, topic: value.topic, topicModel: server.model });
    } catch (error) {
      if (!(error instanceof RefusedError)) throw error;
      unlabelled.push({ id: entry.id, reason: error.message });
    }
    step();
  };
  await inParallel(entries, options.jobs ?? DEFAULT_JOBS, label).finally(() => transport.close());
  return { labelled, unlabelled: unlabelled.sort((a, b) => compareText(a.id, b.id)) };
}
