// Sums up the profiles of a version's entries by language, for the datasheet and the report.

import { CAPABILITIES, describeCapability } from "../../rules/profile/capabilities.js";
import { FIRST_SKILLS } from "../../rules/provenance/first-holder.js";
import { Tally, unique } from "../../support/collections.js";
import type { Table } from "../../support/render/tables.js";
import { number, percent, plural } from "../../support/text.js";
import type { Entry, Manifest } from "../schema.js";
import { languageName } from "./facts.js";

/** For each language, how many of its entries have each of some values. */
export interface Breakdown {
  title: string;
  note: string;
  values: string[];
  sets: { language: string; total: number; counts: number[] }[];
}

export function breakdownsOf(manifest: Manifest): Breakdown[] {
  const { entries } = manifest;
  const profiled = entries.filter(({ capabilities }) => capabilities);
  const labelled = entries.filter(({ topic }) => topic);
  const meanings = CAPABILITIES.map((name) => `“${name}” ${describeCapability(name)}`).join(", ");
  const topics = Tally.of(labelled, ({ topic }) => topic as string)
    .ranked()
    .map(([topic]) => topic);
  const all: Breakdown[] = [
    {
      title: "What the skills do",
      note: `These are read from each package's commands and programs, with no model, and say nothing of whether it is safe. A skill with ${meanings}.`,
      values: CAPABILITIES,
      sets: setsOf(manifest, profiled, CAPABILITIES, ({ capabilities = [] }) => capabilities),
    },
    {
      title: "Topics",
      note: topicsNote(entries),
      values: topics,
      sets: setsOf(manifest, labelled, topics, ({ topic = "" }) => [topic]),
    },
  ];
  return all.filter(({ sets }) => sets.length > 0);
}

function setsOf(
  { settings }: Manifest,
  entries: Entry[],
  values: string[],
  valuesOf: (entry: Entry) => string[],
): Breakdown["sets"] {
  return settings.languages.flatMap((language) => {
    const own = entries.filter((entry) => entry.language === language);
    const tally = Tally.of(own.flatMap(valuesOf), String);
    return own.length > 0 ? { language, total: own.length, counts: values.map((value) => tally.count(value)) } : [];
  });
}

function topicsNote(entries: Entry[]): string {
  const models = unique(entries.flatMap(({ topicModel }) => topicModel ?? [])).join(" and ");
  const corrected = entries.filter(({ topic, topicModel }) => topic && !topicModel).length;
  const lacking = entries.filter(({ topic }) => !topic).length;
  return [
    models && `The topics are model-labelled, by ${models}.`,
    corrected > 0 && `Reviewers corrected ${number(corrected)}.`,
    lacking > 0 && `Without a topic: ${plural(lacking, "entry", "entries")}.`,
  ]
    .filter(Boolean)
    .join(" ");
}

export function tableOf({ title, note, values, sets }: Breakdown): Table {
  const rows = values.map((value, at) => [
    value,
    ...sets.map(({ counts, total }) => `${number(counts[at] ?? 0)} (${percent((counts[at] ?? 0) / total)})`),
  ]);
  return { title, note, header: ["Entries", ...sets.map(({ language }) => languageName(language))], rows };
}

/** Counts the entries by the quarter in which they were first committed. Every quarter from the first to the last is listed. */
export function growthOf(manifest: Manifest): Breakdown | null {
  const quarterOf = ({ dates }: Entry): number => {
    const date = new Date(dates?.committed ?? "");
    // Git takes any date, and a skill cannot be older than its format or younger than its version.
    const [first, last] = [new Date(FIRST_SKILLS), new Date(manifest.createdAt)];
    const within = new Date(Math.max(first.getTime(), Math.min(date.getTime(), last.getTime())));
    return 4 * within.getUTCFullYear() + Math.floor(within.getUTCMonth() / 3);
  };
  const dated = manifest.entries.filter((entry) => !Number.isNaN(quarterOf(entry)));
  const quarters = unique(dated.map(quarterOf));
  if (quarters.length === 0) return null;
  const first = Math.min(...quarters);
  const labelOf = (quarter: number): string => `Q${(quarter % 4) + 1} ${Math.floor(quarter / 4)}`;
  const values = Array.from({ length: Math.max(...quarters) - first + 1 }, (_, at) => labelOf(first + at));
  const undated = manifest.entries.length - dated.length;
  return {
    title: "Growth",
    note: `Entries by when they were first committed. Dates before October 2025 count towards that quarter.${undated > 0 ? ` Without a date: ${plural(undated, "entry", "entries")}.` : ""}`,
    values,
    sets: setsOf(manifest, dated, values, (entry) => [labelOf(quarterOf(entry))]),
  };
}
