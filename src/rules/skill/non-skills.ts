import { anyOf } from "../license/wording.js";

export type NonSkill = "blank-template" | "moved-stub" | "wrapper";

const PLACEHOLDER_NAME =
  /^(?:(?:your|my|new|example|sample)[-_ ])*skill[-_ ]?(?:name|template)?(?:[-_ ]here)?$|^template(?:[-_ ]skill)?$|^(?:your|my)[-_ ].*name|[<{[].*[>}\]]|^(?:todo|tbd|name)$/i;
const PLACEHOLDER_DESCRIPTION = anyOf(
  /\breplace (?:this|me|with)\b|\(fill (?:me |this )?in\)|\bfill (?:me|this) in\b|^\W*(?:todo|tbd)\b\s*(?:[:\]-]|$)|^\s*[<[{].*[>\]}]\s*$/,
  /^(?:an? )?(?:(?:brief|short|clear|one[- ]\w+),? )*description of what (?:this|the|your) skill|^(?:describe )?what (?:this|the|your) skill does/,
  /\bhier (?:die |eine )?beschreibung|\bersetze (?:diese|dies\b)|замените (?:эт|на )|опишите,? (?:здесь|что)|在此[处處]?(?:填[写寫]|描述)|[请請]?替[换換](?:此|本|这|為|为)|待填[写寫]/,
);
/** A line that is only a bracketed prompt to the author, perhaps after a label. */
const PLACEHOLDER_LINE =
  /^\s*(?:(?:[-*>]|\d+[.)])\s*)*(?:[^:：\n]{0,30}[:：]\s*)?(?:\[[^\]]{3,}\]|\{\{.*\}\}|<[^>/=]+ [^>=]+>|【[^】]+】|(?:TODO|TBD)\b.*|\.\.\.)\s*[.。]?\s*$/;
const RETIRED = anyOf(
  /\b(?:this|the) (?:skill|file|command)\b[^.\n]{0,40}\b(?:moved|renamed|retired|deprecated|superseded|replaced|merged|no longer)/,
  /^\W*(?:deprecated|moved|retired|renamed|superseded|obsolete)\b(?:\W*$|[.:—–-]| - | —| to | by | in favou?r)/,
  /\bdiese[rs]? (?:skill|datei)\b[^.\n]{0,60}(?:verschoben|umbenannt|veraltet|ersetzt|umgezogen|eingestellt)|^\W*(?:veraltet|verschoben)\b/,
  /(?:навык|скилл|skill|файл)[^.\n]{0,40}(?:перенес[её]н|переехал|переименован|устарел|замен[её]н|больше не)|^[^а-яa-z]*(?:устарел|перенес[её]н)/,
  /(?:技能|skill|文件)[^。\n]{0,20}已?(?:经|經|被)?(?:[迁遷]移|移[至到]|[废廢][弃棄]|[弃棄]用|停用|更名|合[并併]到)|^[^\w一-鿿]*已([迁遷]移|[废廢][弃棄]|[弃棄]用)/,
);
const ELSEWHERE =
  /\binstead\b|\b(?:moved|renamed|merged|replaced|superseded) (?:to|into|by)\b|\bnow (?:lives|at|in|called)\b|`\/?[\w:./-]+`|https?:|\]\(|stattdessen|nach |вместо|используй|[请請改](?:使|改)?用|移[至到]/i;
const OTHER_SKILL = /(?:[\w}~.-]+\/)+SKILL\.md|(?:\.\.\/)+[\w./-]+\.md/i;
const DEFERS = anyOf(
  /\b(?:wrapper|shim|alias|pointer|stub|forward(?:s|er)|delegates|canonical|source of truth)\b/,
  /\b(?:read|load|open|see)\b[^\n]{0,200}\bfollow\b|\bfollow (?:the |all )?(?:\w+ )?instructions (?:in|at|from)\b/,
  /\b(?:lies|lade)\b[^\n]{0,200}folge|kanonisch|(?:прочит|прочт|откр)[^\n]{0,200}(?:следуй|выполн)|об[её]ртка|[读讀][取]?[^\n]{0,120}(?:遵循|[执執]行|按照)|包[装裝]器|[转轉][发發]/,
);
const STEP = /^\s*(?:\d+[.)]|[-*])\s/;
const SHORT = { bytes: 1300, lines: 12, steps: 3 };
const LONGEST_TEMPLATE_BYTES = 12_000;

/** Why a file with sound frontmatter is still no skill, or null if it is one. */
export function nonSkillKind({
  name,
  description,
  body,
}: {
  name: string;
  description: string;
  body: string;
}): NonSkill | null {
  if (body.length > LONGEST_TEMPLATE_BYTES) return null;
  const signs = (PLACEHOLDER_NAME.test(name) ? 1 : 0) + (PLACEHOLDER_DESCRIPTION.test(description) ? 2 : 0);
  const isSmall = body.length <= SHORT.bytes && Buffer.byteLength(body) <= 2 * SHORT.bytes;
  if (signs === 0 && !isSmall) return null;
  const lines = body.split("\n").filter((line) => line.trim() && !/^\s*(?:#|```|---)/.test(line));
  const blank =
    lines.filter((line) => line.length < 500 && PLACEHOLDER_LINE.test(line)).length / Math.max(lines.length, 1);
  if (signs + (blank >= 0.6 ? 3 : blank >= 0.35 ? 2 : blank >= 0.15 ? 1 : 0) >= 3) return "blank-template";

  const isShort =
    isSmall && lines.length <= SHORT.lines && lines.filter((line) => STEP.test(line)).length <= SHORT.steps;
  if (!isShort) return null;
  const said = [description.slice(0, 500), ...body.split("\n")];
  if (said.some((line) => RETIRED.test(line)) && ELSEWHERE.test(said.join("\n"))) return "moved-stub";
  return lines.length <= SHORT.lines / 2 && OTHER_SKILL.test(body) && DEFERS.test(said.join("\n")) ? "wrapper" : null;
}
