import type { Assessed } from "../../rules/assess/assess.js";
import type { Sign } from "../../rules/provenance/provenance.js";
import { hasSign, withSign } from "../../rules/provenance/provenance.js";
import { tellingSentence } from "../../rules/provenance/sentence.js";
import type { Sighting } from "../../rules/sighting.js";
import { parseSkill } from "../../rules/skill/document.js";
import { decode } from "../../support/decode.js";
import type { RunOptions } from "../../support/progress.js";
import { startStage } from "../../support/progress.js";
import type { CandidateRow } from "../database/run/candidates.js";
import type { Missing } from "../missing.js";
import type { Source } from "../sources/source.js";
import type { RowMember } from "./known-texts.js";
import type { RelateDeps } from "./relate.js";

/** What the searches found, and the candidates that now bear the mark of having been asked about. */
export interface Answers {
  holders: Sighting[];
  asked: CandidateRow[];
}

interface AskDeps extends RunOptions, Pick<RelateDeps, "readBlobs"> {
  sources: Source[];
  missing: Missing;
}

/** Asks who else has each skill that would be copied although nothing ties it to its host. */
export async function askAbout(selected: Assessed<RowMember>[], deps: AskDeps): Promise<Answers> {
  const answers: Answers = { holders: [], asked: [] };
  const source = deps.sources.find(({ holdersOf }) => holdersOf);
  const due = source ? selected.filter(isUnclaimed) : [];
  const step = startStage("ask", due.length, due.length > 0 ? deps : {});
  for (const { member } of due) {
    const { candidate } = member;
    const { holders, sign } = await answerFor(member, source, deps);
    answers.holders.push(...holders);
    const { stage } = candidate;
    if (stage.name === "packaged")
      answers.asked.push({ ...candidate, stage: { ...stage, provenance: withSign(stage.provenance, sign) } });
    step();
  }
  deps.missing.check();
  return answers;
}

async function answerFor(
  { candidate: { blob, path }, repository: holder }: RowMember,
  source: Source | undefined,
  { readBlobs }: AskDeps,
): Promise<{ holders: Sighting[]; sign: Sign }> {
  const bytes = (await readBlobs(holder, [blob])).get(blob);
  if (!bytes) return { holders: [], sign: "search-failed" };
  const sentence = tellingSentence(parseSkill(decode(bytes).text));
  if (!sentence) return { holders: [], sign: "unsearchable" };
  const holders = await source?.holdersOf?.({ blob, path, sentence, holder });
  return { holders: holders ?? [], sign: holders ? "searched" : "search-failed" };
}

/** A sentence is sent only if GitHub itself lists the skill as public, so a clone's text never leaves the machine. */
function isUnclaimed({
  member: { candidate, repository },
  storage,
  provenance,
  corrections,
}: Assessed<RowMember>): boolean {
  const isPublic = repository.repositoryId !== null && repository.state === "public" && repository.gitDir === null;
  const wasAsked = (["searched", "search-failed", "unsearchable"] as const).some((sign) => hasSign(provenance, sign));
  const isOpen = storage === "copy" && provenance.kind === "unknown" && !corrections.credit;
  // The lock remembers a closed holder that an earlier question found, but not her name.
  const lacksName = hasSign(provenance, "earlier-duplicate") && !provenance.upstream;
  return (isOpen || lacksName) && isPublic && !wasAsked && candidate.stage.name === "packaged";
}
