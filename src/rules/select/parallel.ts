import { append, groupBy, Tally } from "../../support/collections.js";
import { type LanguagePool, quotaOf, type Selectable, type SelectionRules } from "./round-robin.js";
import { Selection } from "./selection.js";

/**
 * Selects whole families, each with one member in every language. Families take turns by the owner of their original,
 * and a template gives one family before any second.
 */
export function selectParallel<Item extends Selectable>(
  pools: LanguagePool<Item>[],
  rules: SelectionRules,
): Selection<Item> {
  const selection = new Selection<Item>(rules);
  const quota = Math.min(...pools.map(({ language }) => quotaOf(rules, language)));
  const complete = completeFamilies(pools);
  selection.completeFamilies = new Set(complete.keys());
  const settled = new Set(pools.flatMap(({ included = [], kept, refreshed }) => [...included, ...kept, ...refreshed]));
  const turns = { owners: new Tally<string>(), templates: new Tally<number | null>() };
  const inLine = [...complete.values()].map((offers) => {
    const firsts = offers.map(([first]) => first as Item);
    const lead = firsts.find(({ isDerived }) => !isDerived) ?? (firsts[0] as Item);
    const { template } = lead;
    const turn = [
      Number(!firsts.some((item) => settled.has(item))),
      template === null ? 0 : turns.templates.count(template),
      turns.owners.count(lead.owner),
    ];
    turns.templates.add(template);
    turns.owners.add(lead.owner);
    return { offers, turn };
  });
  inLine.sort((a, b) => a.turn.map((place, at) => place - (b.turn[at] ?? 0)).find(Boolean) ?? 0);

  for (const { offers } of inLine) {
    if (selection.taken.length >= quota * pools.length) break;
    const members = membersWithRoom(offers, selection);
    for (const [at, member] of members.entries()) selection.take(member, pools[at]?.language);
  }
  return selection;
}

/** Returns, for each family that has a member in every pool, its members in each pool, best first. */
function completeFamilies<Item extends Selectable>(pools: LanguagePool<Item>[]): Map<number, Item[][]> {
  const offers = new Map<number, Item[][]>();
  for (const pool of pools) {
    const items = [...(pool.included ?? []), ...pool.kept, ...pool.refreshed];
    for (const item of pool.fresh()) if (!item.givesWay) items.push(item);
    for (const [family, own] of groupBy(items, ({ family }) => family)) append(offers, family, own);
  }
  return new Map([...offers].filter(([, own]) => own.length === pools.length));
}

/** Returns one member for each language, or none at all if a repository's cap would leave a language without. */
function membersWithRoom<Item extends Selectable>(offers: Item[][], selection: Selection<Item>): Item[] {
  const added = new Tally<number>();
  const members: Item[] = [];
  for (const items of offers) {
    const member = items.find(({ repository }) => selection.roomIn(repository) > added.count(repository));
    if (!member) return [];
    added.add(member.repository);
    members.push(member);
  }
  return members;
}
