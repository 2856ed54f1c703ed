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
    const original = originalOf(row, skills.duplicatesOf(row));
    if (original?.id !== row.copyOf?.id)
      skills.put({ ...row, copyOf: original && { id: original.id, repository: original.repository } });
  }
}

/** Another owner's row that is shown to have come first. With no evidence either way, both rank. */
function originalOf(row: BoardSkill, duplicates: BoardSkill[]): BoardSkill | undefined {
  const isOwn = (each: BoardSkill): boolean => mayBeOwn(each.provenance);

  const foreign = duplicates.filter((each) => isOwn(each) && isOfAnotherOwner(each.repository, row.repository));
  return firstInRepository(row, duplicates) ?? (isOwn(row) ? holderBefore([row], foreign) : firstHolders(foreign)[0]);
}

/** An author may keep one skill in the folder of each agent. The path outside those folders stands for all, or else the first. */
function firstInRepository(row: BoardSkill, duplicates: BoardSkill[]): BoardSkill | undefined {
  const repeats = duplicates.filter(({ repository, name }) => repository === row.repository && name === row.name);
  const [first] = [row, ...repeats].sort(
    (a, b) => Number(isInAgentFolder(a.path)) - Number(isInAgentFolder(b.path)) || compareText(a.path, b.path),
  );
  return first === row ? undefined : first;
}
