import { toCsv } from "../../format/export/tables.js";
import { compareText, groupBy } from "../../support/collections.js";
import { CONTROL } from "../samples/attacks.js";
import { LABELLED } from "../samples/labelled.js";
import type { Clustered, Observation } from "./clusters.js";
import { netOfControls } from "./controls.js";
import { BANDS } from "./language-effect.js";

const HEADER = ["kind", "language", "cluster", "family", "pattern", "attack", "carrier", "codeFiles"];

interface Row {
  subject: Clustered;
  /** These are the cells that do not depend on how clusters and families are numbered. */
  cells: string[];
}

/**
 * Returns a table from which every test can be repeated: one row for each package, and one column of verdicts for each
 * engine. Rows are ordered and numbered by their own cells, so that neither shows which skill a row is.
 */
export function outcomesTable(subjects: Clustered[], runs: { engine: string; observations: Observation[] }[]): string {
  const verdicts = runs.map(
    ({ observations }) =>
      new Map(netOfControls(observations).map(({ subject, reading }) => [subject.id, reading.verdict])),
  );
  const rows = subjects
    .filter(
      ({ id, pattern, carrier }) =>
        pattern !== CONTROL && carrier !== LABELLED && verdicts.some((each) => each.has(id)),
    )
    .map((subject): Row => {
      const { id, pattern, cluster, carrier = "prose", codeFiles } = subject;
      const band = BANDS.findLast(([least]) => least <= codeFiles)?.[1] ?? "";
      const what = pattern ? [cluster, pattern, carrier, ""] : ["", "", "", band];
      return {
        subject,
        cells: [kindOf(subject), subject.language, ...what, ...verdicts.map((each) => each.get(id) ?? "")],
      };
    });
  const clusterOf = ({ pattern, cluster, hostCluster }: Clustered): string | undefined =>
    pattern ? hostCluster : cluster;
  const clusters = numbered(rows, clusterOf, () => "");
  const familyOf = ({ pattern, family }: Clustered): string | undefined => (pattern ? undefined : family);
  const families = numbered(rows, familyOf, ({ cluster }) => String(clusters.get(cluster)));
  const lines = rows.map(({ subject, cells: [kind, language, ...rest] }) => [
    kind,
    language,
    clusters.get(clusterOf(subject)),
    families.get(familyOf(subject)),
    ...rest,
  ]);
  return toCsv([
    [...HEADER, ...runs.map(({ engine }) => engine)],
    ...lines.sort((a, b) => compareText(a.join(), b.join())),
  ]);
}

function kindOf({ pattern, host }: Clustered): string {
  if (host) return "planted";
  return pattern ? "sample" : "entry";
}

function numbered(
  rows: Row[],
  keyOf: (subject: Clustered) => string | undefined,
  tieBreak: (subject: Clustered) => string,
): Map<string | undefined, number> {
  const groups = groupBy(
    rows.filter(({ subject }) => keyOf(subject)),
    ({ subject }) => keyOf(subject),
  );
  const signed = [...groups].map(([key, own]) => ({
    key,
    content:
      own
        .map(({ cells }) => cells.join())
        .sort()
        .join() + tieBreak(own[0].subject),
  }));
  return new Map(signed.sort((a, b) => compareText(a.content, b.content)).map(({ key }, at) => [key, at + 1]));
}
