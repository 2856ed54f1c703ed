import type { Assessed } from "../../rules/assess/assess.js";
import { holdsSecretAt, type KnownCandidate, licenseAt } from "../../rules/candidate.js";
import type { Sign } from "../../rules/provenance/provenance.js";
import { hasSign, withSign } from "../../rules/provenance/provenance.js";
import { tellingSentence } from "../../rules/provenance/sentence.js";
import type { SeenRepository, Sighting } from "../../rules/sighting.js";
import { parseSkill } from "../../rules/skill/document.js";
import { decode } from "../../support/decode.js";
import type { RunOptions } from "../../support/progress.js";
import { startStage } from "../../support/progress.js";
import { mapInParallel } from "../../support/tasks.js";
import type { CandidateRow } from "../database/run/candidates.js";
import type { Missing } from "../missing.js";
import type { Question, Source } from "../sources/source.js";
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

interface Answer {
  holders: Sighting[];
  sign: Sign;
}

interface Held {
  candidate: KnownCandidate;
  repository: SeenRepository;
}

/** The next search is made while the last one's hits are downloaded. */
const AT_ONCE = 4;

/** Asks who else has each skill that would be copied although nothing ties it to its host. */
export class Asker {
  readonly #source: Source | undefined;
  readonly #expected: Held[] = [];

  constructor(private readonly deps: AskDeps) {
    this.#source = deps.sources.find(({ holdersOf }) => holdersOf);
  }

  /** Notes the skills among some that were examined early which will be asked about if they are selected. */
  expect(repository: SeenRepository, examined: KnownCandidate[]): void {
    for (const candidate of examined) {
      const { stage, facts } = candidate;
      const isOpen = licenseAt(stage)?.reason === "open" && !holdsSecretAt(stage) && !facts?.forbidsCopying;
      const isUnknown = stage.name === "packaged" && stage.provenance.kind === "unknown";
      if (isOpen && isUnknown && isListed(repository)) this.#expected.push({ candidate, repository });
    }
  }

  /** Spends the quota that would lie idle during a task on the expected questions, until the first real ones come. */
  async searchingAhead<Result>(task: () => Promise<Result>): Promise<Result> {
    // If a question that has failed here is asked after all, its own try will say what is wrong.
    const searching = this.#searchExpected().catch(() => {});
    try {
      return await task();
    } finally {
      this.#expected.length = 0;
      await searching;
    }
  }

  async askAbout(selected: Assessed<RowMember>[]): Promise<Answers> {
    this.#expected.length = 0;
    const answers: Answers = { holders: [], asked: [] };
    const due = this.#source ? selected.filter(isUnclaimed).map(({ member }) => member) : [];
    const step = startStage("ask", due.length, due.length > 0 ? this.deps : {});
    const ask = async (member: RowMember): Promise<RowMember & Answer> => ({
      ...member,
      ...(await this.#answerFor(member)),
    });
    for await (const { candidate, holders, sign } of mapInParallel(due, AT_ONCE, ask)) {
      answers.holders.push(...holders);
      const { stage } = candidate;
      if (stage.name === "packaged")
        answers.asked.push({ ...candidate, stage: { ...stage, provenance: withSign(stage.provenance, sign) } });
      step();
    }
    this.deps.missing.check();
    return answers;
  }

  async #searchExpected(): Promise<void> {
    for (const held of this.#expected) {
      const question = await this.#questionOn(held);
      if (typeof question !== "string") await this.#source?.searchAhead?.(question);
    }
  }

  async #answerFor(held: Held): Promise<Answer> {
    const question = await this.#questionOn(held);
    if (typeof question === "string") return { holders: [], sign: question };
    const holders = await this.#source?.holdersOf?.(question);
    return { holders: holders ?? [], sign: holders ? "searched" : "search-failed" };
  }

  /** Returns a sign instead if there is nothing to ask with. */
  async #questionOn({ candidate: { blob, path }, repository: holder }: Held): Promise<Question | Sign> {
    const bytes = (await this.deps.readBlobs(holder, [blob])).get(blob);
    if (!bytes) return "search-failed";
    const sentence = tellingSentence(parseSkill(decode(bytes).text));
    return sentence ? { blob, path, sentence, holder } : "unsearchable";
  }
}

/** A sentence is sent only if GitHub itself lists the skill as public, so a clone's text never leaves the machine. */
function isListed({ repositoryId, state, gitDir }: SeenRepository): boolean {
  return repositoryId !== null && state === "public" && gitDir === null;
}

function isUnclaimed({
  member: { candidate, repository },
  storage,
  provenance,
  corrections,
}: Assessed<RowMember>): boolean {
  const wasAsked = (["searched", "search-failed", "unsearchable"] as const).some((sign) => hasSign(provenance, sign));
  const isOpen = storage === "copy" && provenance.kind === "unknown" && !corrections.credit;
  // The lock remembers a closed holder that an earlier question found, but not her name.
  const lacksName = hasSign(provenance, "earlier-duplicate") && !provenance.upstream;
  return (isOpen || lacksName) && isListed(repository) && !wasAsked && candidate.stage.name === "packaged";
}
