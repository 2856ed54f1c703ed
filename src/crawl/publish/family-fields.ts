import type { Candidate } from "../../format/schema.js";
import type { Link } from "../../rules/family/links.js";
import type { NamedCandidate } from "../database/run/named.js";
import type { RunDb } from "../database/run/run-db.js";
import type { Classifier } from "../decide/classifier.js";
import type { DecisionWriter } from "../decide/decision-writer.js";
import type { Kinship } from "../families/kinship.js";

export interface FamilyFieldDeps {
  kinship: Kinship;
  classifier: Classifier;
  writer: Pick<DecisionWriter, "factsOf">;
}

type FamilyFields = Pick<Candidate, "family" | "template" | "links" | "provenance">;

/** Returns what a line of candidates.jsonl says of its family. A group's links stand on one of its lines. */
export function familyFieldsOf(
  db: RunDb,
  { candidate, repository, decision }: NamedCandidate,
  { kinship, classifier, writer }: FamilyFieldDeps,
): FamilyFields {
  if (decision.language === null) return {};
  const { group } = decision;
  const facts = writer.factsOf(group);
  const mayBeDerived = facts.original || candidate.stage.name !== "found";
  const provenance = mayBeDerived ? classifier.provenanceOf(candidate, repository, facts) : undefined;
  const links = kinship.families.linksOf(group);
  const isLead = links.length > 0 && db.decisions.firstNamed(group)?.candidate === candidate.row;
  return {
    family: kinship.familyName(group),
    template: kinship.templateName(group),
    links: isLead ? links.flatMap((link) => describeLink(db, link, group)) : undefined,
    provenance:
      provenance?.kind === "derived" || (provenance?.kind !== "own" && links.length > 0) ? provenance : undefined,
  };
}

/** A link stands at its start, or at its end if a version cannot name the start. */
function describeLink(db: RunDb, { from, to, evidence }: Link, group: number): NonNullable<Candidate["links"]> {
  const other = from === group ? to : from;
  const named = db.decisions.firstNamed(other);
  if (named) return from === group ? [{ to: named.id, evidence }] : [];
  const [reference] = db.decisions.possibleAuthors(other, 1);
  if (!reference) return [];
  const place = `${db.repositories.at(reference.repository).repository}/${db.candidates.at(reference.candidate).path}`;
  return [{ place, evidence }];
}
