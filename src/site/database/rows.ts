import { isInAgentFolder } from "../../rules/file-kinds.js";
import { firstHolders, holderBefore } from "../../rules/provenance/first-holder.js";
import { isOfAnotherOwner } from "../../rules/provenance/names.js";
import { mayBeOwn } from "../../rules/provenance/provenance.js";
import { compareText } from "../../support/collections.js";
import type { BoardSkill, Check } from "../records.js";
import type { Skills } from "./skills.js";

// A row whose text or owner may have changed goes through here, since that bears on which copy is the original.

type Rows = Skills<BoardSkill, Check>;

export function putRow(skills: Rows, row: BoardSkill): void {
  const before = skills.get(row.id);
  skills.put(row);
  markCopies(skills, [row, ...skills.duplicatesOf(row), ...(before ? skills.duplicatesOf(before) : [])]);
}

export function deleteRow(skills: Rows, id: string): void {
  const before = skills.get(id);
  skills.delete(id);
  if (before) markCopies(skills, skills.duplicatesOf(before));
}

function markCopies(skills: Rows, rows: BoardSkill[]): void {
  for (const row of new Map(rows.map((each) => [each.id, each])).values()) {
    const copyOf = leaderOf(row, skills.duplicatesOf(row));
    if (JSON.stringify(copyOf) !== JSON.stringify(row.copyOf)) skills.put({ ...row, copyOf });
  }
}

/** Returns the row that ranks in place of this one. A text has one rank, however many packages hold it. */
function leaderOf(row: BoardSkill, duplicates: BoardSkill[]): BoardSkill["copyOf"] {
  const repeats = duplicates.filter(({ repository, digest }) => repository === row.repository && digest === row.digest);
  const first = likeliestOf([row, ...repeats]);
  const original = first === row ? originalOf(row, duplicates) : first;
  if (original) return { id: original.id, repository: original.repository };
  const all = [row, ...duplicates];
  const owns = all.filter(({ provenance }) => mayBeOwn(provenance));
  const leader = likeliestOf(firstHolders(owns.length > 0 ? owns : all));
  // One owner's different skills may be made from one skeleton.
  const isOtherSkill = leader.name !== row.name && !isOfAnotherOwner(leader.repository, row.repository);
  return leader === row || isOtherSkill ? undefined : { id: leader.id, repository: leader.repository, isTwin: true };
}

/** Another owner's row that is shown to have come first. */
function originalOf(row: BoardSkill, duplicates: BoardSkill[]): BoardSkill | undefined {
  const foreign = duplicates.filter(
    ({ provenance, repository }) => mayBeOwn(provenance) && isOfAnotherOwner(repository, row.repository),
  );
  return mayBeOwn(row.provenance) ? holderBefore([row], foreign) : firstHolders(foreign)[0];
}

/** An author may keep one skill in the folder of each agent. A path outside those folders stands for all, or else the first. */
function likeliestOf(rows: BoardSkill[]): BoardSkill {
  const keyOf = ({ path, repository }: BoardSkill): string => `${Number(isInAgentFolder(path))} ${repository} ${path}`;
  return rows.reduce((best, row) => (compareText(keyOf(row), keyOf(best)) < 0 ? row : best));
}
