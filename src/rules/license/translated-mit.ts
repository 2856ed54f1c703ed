import { isAttribution } from "./attribution.js";

// MIT has no official translation, so a translated text is recognised by the parts that every faithful one has, in order.

interface Parts {
  /** The grant must be free of charge, and must reach as far as selling. */
  grant: RegExp[];
  condition: RegExp;
  disclaimer: RegExp;
  /** A faithful grant denies only this, as in "without restriction". */
  unlimited: RegExp;
  /** No other word of this kind may stand in the grant or the condition. */
  limiting: RegExp;
}

const LANGUAGES: Parts[] = [
  {
    grant: [/kostenlos|unentgeltlich|gebührenfrei/, /verkauf/, /kopier/, /änder|modifizier/],
    condition: /urheberrechts|copyright/,
    disclaimer: /ohne .{0,60}(?:garantie|gewähr)/,
    unlimited: /ohne (?:\w+ )?(?:ein|be)schränkung\w*|ohne ausnahme|nicht (?:darauf )?beschränkt|nicht ausschließlich/g,
    limiting:
      /\b(?:nicht|nur|kein\w*|ohne|außer|ausgenommen|sofern|solange|ausschließlich|jedoch)\b|kommerz|privat|verbot|untersag|zustimmung|zweck/,
  },
  {
    grant: [/безвозмездно|бесплатно/, /прода/, /копир/, /измен|модифи/],
    condition: /авторском праве|авторских правах/,
    disclaimer: /как есть/,
    unlimited: /без (?:каких-либо )?ограничени\S*|не ограничиваясь/g,
    limiting: /(?:^|\s)(?:не|без|только|кроме|если|лишь)\s|коммерч|запре|личн|исключ|соглас|цел[яе]/,
  },
  {
    grant: [/免[费費]/, /[销銷]售|出售|[贩販]售/, /[复複][制製]/, /修改/],
    condition: /版[权權]|著作[权權]/,
    disclaimer: /原[样樣]|[现現][状狀]/,
    unlimited: /不受(?:任何)?限制|[无無]限制|不限[于於]/g,
    limiting: /[不仅僅禁除非只未]|商[用业業]|[个個]人使用|同意/,
  },
  {
    grant: [/無償/, /販売/, /複[写製]/, /変更|改変/],
    condition: /著作権表示/,
    disclaimer: /現状/,
    unlimited: /無制限|制限なく/g,
    limiting: /禁|のみ|限り|除|商用|営利|ません|ない/,
  },
  {
    grant: [/gratuit|sans frais/, /vendre/, /copier/, /modifier/],
    condition: /droits? d.auteur|copyright/,
    disclaimer: /sans (?:aucune )?garantie/,
    unlimited: /sans (?:aucune )?(?:restriction|limitation|s.y limiter|frais)/g,
    limiting: /\b(?:ne|pas|sans|sauf|seul\w*|uniquement|non)\b|commercia(?:l|ux)|interdit|personnel/,
  },
  {
    grant: [/gratuit|libre de cargos|sin (?:cargo|costo)/, /vender/, /copiar/, /modificar/],
    condition: /derechos de autor|direitos (?:autorais|de autor)|copyright/,
    disclaimer: /(?:sin|sem) garant/,
    unlimited: /(?:sin|sem) (?:restri|limita|cargo|costo)\S*/g,
    limiting:
      /\b(?:sin|sem|s[oó]lo|apenas|somente|excepto|exceto|salvo)\b|não|\bno (?:se|pued)|comercial|pro[h]?ibid|personal|pessoal/,
  },
];
/** The three paragraphs of the English text have about 500, 130 and 460 characters. A translation may be this long. */
const MAX_CHARACTERS = [760, 260, 760];

/** Whether a file names MIT and is a translation of it, with nothing added. */
export function isTranslatedMit(text: string): boolean {
  if (!/MIT/.test(text.slice(0, 200)) || text.length > 4000) return false;
  const paragraphs = text
    .split(/\n\s*\n/)
    .map((paragraph) => paragraph.replace(/\s+/g, " ").trim())
    .filter(Boolean);
  const body = paragraphs.slice(-3).map((paragraph) => paragraph.toLowerCase());
  const isTitle = (paragraph: string): boolean => paragraph.length < 50 && /MIT/.test(paragraph);
  const isHeadPlain = paragraphs
    .slice(0, -3)
    .every((paragraph) => isTitle(paragraph) || isAttribution(paragraph, new Set(["mit", "lizenz"])));
  const fits = body.length === 3 && body.every((paragraph, at) => lengthOf(paragraph) <= (MAX_CHARACTERS[at] ?? 0));
  return isHeadPlain && fits && LANGUAGES.some((parts) => hasParts(body, parts));
}

function hasParts([grant = "", condition = "", disclaimer = ""]: string[], parts: Parts): boolean {
  const sentences = (paragraph: string): number =>
    paragraph.split(/[.。](?:\s|(?=\P{ASCII}))/u).filter((each) => each.trim()).length;
  const isBare = !parts.limiting.test(`${grant} ${condition}`.replace(parts.unlimited, " "));
  const hasNoMore = sentences(grant) <= 2 && sentences(condition) === 1 && sentences(disclaimer) <= 3;
  const isWhole =
    parts.grant.every((part) => part.test(grant)) &&
    parts.condition.test(condition) &&
    parts.disclaimer.test(disclaimer);
  return isBare && hasNoMore && isWhole;
}

/** A character of Chinese or Japanese says about as much as two and a half letters. */
function lengthOf(text: string): number {
  return text.length + 1.5 * (text.match(/[\u3040-\u9fff]/g)?.length ?? 0);
}
