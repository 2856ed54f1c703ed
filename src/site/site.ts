import { z } from "zod";
import type { Endpoints } from "../clients/github/endpoints.js";
import { vocabularyOf } from "../rules/search/vocabulary.js";
import { commonStartOf, wordsAskedIn } from "../rules/search/word-index.js";
import { tryParseJson } from "../support/validate.js";
import { parseAddress } from "./address.js";
import type { Position } from "./database/skills.js";
import type { SiteStore } from "./database/store.js";
import { HttpError } from "./http-error.js";
import type { ServiceLimits } from "./options.js";
import type { RankedSkill } from "./records.js";
import type { Submissions } from "./submissions.js";

/** What the API and the pages are given. */
export interface Site {
  store: SiteStore;
  submissions: Submissions;
  limits: ServiceLimits;
  /** The GitHub that repositories come from. */
  server: string;
  contact: string | undefined;
  publicUrl: string | undefined;
  hasLiveResults: boolean;
  /** The engines in use, each with its version. */
  engines: () => { name: string; version: string }[];
}

export const HISTORY_SHOWN = 50;

export const categorySchema = z
  .string()
  .trim()
  .toLowerCase()
  .regex(
    /^(?:[\p{L}\p{N}.][\p{L}\p{M}\p{N} &./+#-]{0,39})?$/u,
    "must be up to 40 letters, digits, spaces and the marks & . / + # -",
  );

export const boardQuery = z.object({
  search: z
    .string()
    .max(200)
    .optional()
    .describe("Words that must all be in the name, description, keywords, repository or path, in any of their forms"),
  q: z.string().max(200).optional().describe("The same as search"),
  language: z.string().max(20).toLowerCase().optional(),
  category: z.string().max(40).toLowerCase().optional(),
  cursor: z.string().max(4000).optional().describe("`next` from the page before"),
  limit: z.coerce.number().int().min(1).max(200).default(50),
});
export type BoardQuery = z.output<typeof boardQuery>;

const position = z.tuple([z.number(), z.string(), z.string()]);

const SEARCHED_LANGUAGES = ["de", "ru"];
export const MAX_COUNTED = 1000;

/** A word finds all its forms, as in the report. A pasted address finds the skills of its repository. */
function partsOf(search: string, endpoints: Endpoints): string[] {
  if (/^\s*(?:https?:|www\.|git@|[\w-]+\.[\w.-]+\/)/i.test(search)) {
    try {
      return [`${parseAddress(search, endpoints).repository}/`];
    } catch {
      // It only looks like an address, and is searched for as words.
    }
  }
  const vocabulary = vocabularyOf(SEARCHED_LANGUAGES);
  const [places, others] = [search.match(/\S+\/\S*/g) ?? [], search.replace(/\S+\/\S*/g, " ")];
  const parts = [...places, ...wordsAskedIn(others, vocabulary).map((word) => commonStartOf(word, vocabulary))];
  return parts.length > 0 ? parts : search.split(/\s+/).filter(Boolean);
}

export function boardPage(
  { store, submissions }: Site,
  { q, search = q ?? "", cursor, ...query }: BoardQuery,
): { skills: RankedSkill[]; next: string | null; count: number } {
  const after: Position | undefined = cursor
    ? position.safeParse(tryParseJson(Buffer.from(cursor, "base64url").toString())).data
    : undefined;
  if (cursor && !after)
    throw new HttpError(400, "invalid_cursor", "That is no page of the board. Start from the first.");
  const parts = partsOf(search, submissions.endpoints);
  const { skills, next } = store.skills.page({ ...query, parts, after });
  return {
    count: store.skills.count({ ...query, parts, limit: MAX_COUNTED }),
    skills: skills.map((skill) => store.ranked(skill)),
    next: next && Buffer.from(JSON.stringify(next)).toString("base64url"),
  };
}
