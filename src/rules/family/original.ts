import { compareText } from "../../support/collections.js";
import { isInAgentFolder } from "../file-kinds.js";
import { ownerOf } from "../identity.js";
import { firstHolders, type Holder, holderBefore } from "../provenance/first-holder.js";
import { isOfAnotherOwner } from "../provenance/names.js";
import { OWN, type Provenance, type Relation, type Sign } from "../provenance/provenance.js";

/** One holder of one text of a family. */
export interface Member extends Holder {
  id: string;
  group: number;
  language: string | null;
  /** Nothing in its own repository says that it came from elsewhere. */
  isOwn: boolean;
}

/** The member of a family that a skill was made from. */
export interface Original extends Pick<Member, "repository" | "path" | "id"> {
  relation: Relation;
  sign: Sign;
}

/**
 * Returns the members that may have begun a family, the likeliest first, and the evidence that put them ahead. Most
 * translations are from English, so the English text is presumed to be the original where nothing else tells.
 */
export function firstMembers<Each extends Member>(members: Each[]): { first: Each[]; sign: Sign } {
  const preferred = members.filter(({ isPreferred }) => isPreferred);
  const own = preferred.length > 0 ? preferred : members.filter(({ isOwn }) => isOwn);
  const vouchedFor = own.filter((each) => each.isReference && holderBefore(own.filter(isNoReference), [each]));
  const earliest = firstHolders(vouchedFor.length > 0 ? vouchedFor : own);
  const owners = new Set(earliest.map(ownerKeyOf));
  // An author's later translation of her own skill is hers too, so all her members stand together.
  const theirs = own.filter((each) => owners.has(ownerKeyOf(each)));
  const english = earliest.filter(({ language }) => language === "en");
  const isPresumed = owners.size > 1 && english.length > 0;
  const first = (isPresumed ? english : theirs).toSorted(likelierFirst);
  if (vouchedFor.length > 0) return { first, sign: "reference" };
  return { first, sign: isPresumed ? "english-member" : "earlier-member" };
}

function isNoReference({ isReference }: Member): boolean {
  return !isReference;
}

function ownerKeyOf({ repository }: Member): string {
  return ownerOf(repository).toLowerCase();
}

function likelierFirst(a: Member, b: Member): number {
  return (
    Number(b.language === "en") - Number(a.language === "en") ||
    Number(isInAgentFolder(a.path)) - Number(isInAgentFolder(b.path)) ||
    a.path.length - b.path.length ||
    compareText(a.id, b.id)
  );
}

/**
 * Returns a skill's provenance once its family is known. `original` is null if the repository that it is said to be
 * translated from was read and holds nothing like it.
 */
export function withOriginal(shown: Provenance, original: Original | null | undefined, repository: string): Provenance {
  if (original === null) return shown.kind === "derived" ? OWN : shown;
  if (!original || !isOfAnotherOwner(original.repository, repository) || shown.kind === "collected") return shown;
  // A copy of a translation is borrowed from its translator.
  const isFromElsewhere = shown.upstream !== undefined && isOfAnotherOwner(shown.upstream, original.repository);
  if (isFromElsewhere || shown.evidence.some(({ sign }) => sign === "installed-widely")) return shown;
  return {
    kind: "derived",
    evidence: [...(shown.kind === "own" ? [] : shown.evidence), { sign: original.sign }],
    upstream: original.repository,
    relation: original.relation,
    original: { id: original.id, path: original.path },
  };
}
