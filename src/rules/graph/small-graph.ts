import { atOnce } from "../../support/collections.js";
import type { Measurement } from "../skill/measure.js";
import { LSH_BANDS, lshKey, type TextStore } from "./duplicates.js";
import { Graph } from "./graph.js";
import { UNDATED } from "./links.js";
import { parseOutline } from "./outline.js";

/** Returns the groups and families of texts that fit in memory, and of which no owner or date is known. */
export function graphOf(texts: Pick<Measurement, "fingerprint" | "outline" | "bytes">[]): Graph {
  const outlines = texts.map(({ outline }) => parseOutline(outline));
  const appended = new Map<number, number[]>();
  const store: TextStore = {
    size: texts.length,
    fingerprintAt: (text) => texts[text]?.fingerprint ?? null,
    glanceAt: (text) => texts[text]?.fingerprint ?? null,
    outlineAt: (text) => outlines[text] ?? null,
    keysIn: (column) =>
      Uint32Array.from(
        column < LSH_BANDS ? texts.map(({ fingerprint }) => lshKey(fingerprint, column)) : (appended.get(column) ?? []),
      ),
    appendKeys: (column, keys) => appended.set(column, [...(appended.get(column) ?? []), ...keys]),
  };
  const graph = new Graph(store, () => []);
  const grouping = graph.addTexts(
    texts.map(({ bytes }, text) => [
      text,
      { repository: text + 1, owner: text + 1, folder: 0, arrival: UNDATED, bytes },
    ]),
  );
  atOnce(grouping);
  atOnce(graph.compareNewTexts());
  return graph;
}
