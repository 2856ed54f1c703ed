import { wording } from "../wording.js";

export type NonSkill = "blank-template" | "moved-stub" | "wrapper";

const PLACEHOLDER_NAME =
  /^(?:(?:your|my|new|example|sample)[-_ ])*skill[-_ ]?(?:name|template)?(?:[-_ ]here)?$|^template(?:[-_ ]skill)?$|^(?:your|my)[-_ ].*name|[<{[].*[>}\]]|^(?:todo|tbd|name)$/i;
const PLACEHOLDER_DESCRIPTION = wording("placeholder");
/** A line that is only a bracketed prompt to the author, perhaps after a label. */
const PLACEHOLDER_LINE =
  /^\s*(?:(?:[-*>]|\d+[.)])\s*)*(?:[^:：\n]{0,30}[:：]\s*)?(?:\[[^\]]{3,}\]|\{\{.*\}\}|<[^>/=]+ [^>=]+>|【[^】]+】|(?:TODO|TBD)\b.*|\.\.\.)\s*[.。]?\s*$/;
const RETIRED = wording("retired");
const ELSEWHERE = wording("elsewhere");
const OTHER_SKILL = /[\w}~.-]\/SKILL\.md|\.\.\/[\w./-]+\.md/i;
const DEFERS = wording("defers");
const STEP = /^\s*(?:\d+[.)]|[-*])\s/;
const SHORT = { bytes: 1300, lines: 12, steps: 3 };
const LONGEST_TEMPLATE_BYTES = 12_000;

interface SkillText {
  name: string;
  description: string;
  body: string;
}

/** A file is a blank template with this many signs. A name gives one, a description two, and its body up to three. */
const TEMPLATE_SIGNS = 3;
/** The body gives a sign for each of these shares of placeholder lines that it reaches. */
const BLANK_SHARES = [0.15, 0.35, 0.6];
const MAX_DESCRIPTION_READ = 500;

/** Why a file with sound frontmatter is still no skill, or null if it is one. */
export function nonSkillKind({ name, description: whole, body }: SkillText): NonSkill | null {
  if (body.length > LONGEST_TEMPLATE_BYTES) return null;
  const description = whole.slice(0, MAX_DESCRIPTION_READ);
  const signs = Number(PLACEHOLDER_NAME.test(name)) + 2 * Number(PLACEHOLDER_DESCRIPTION().test(description));
  const isSmall = body.length <= SHORT.bytes && Buffer.byteLength(body) <= 2 * SHORT.bytes;
  if (signs === 0 && !isSmall) return null;

  const lines = body.split("\n").filter((line) => line.trim() && !/^\s*(?:#|```|---)/.test(line));
  const blanks = lines.filter((line) => line.length < 500 && PLACEHOLDER_LINE.test(line)).length;
  const bodySigns = BLANK_SHARES.filter((share) => blanks / Math.max(lines.length, 1) >= share).length;
  if (signs + bodySigns >= TEMPLATE_SIGNS) return "blank-template";
  return isSmall ? stubKind(description, body, lines) : null;
}

function stubKind(description: string, body: string, lines: string[]): NonSkill | null {
  if (lines.length > SHORT.lines || lines.filter((line) => STEP.test(line)).length > SHORT.steps) return null;
  const said = `${description}\n${body}`;
  const isRetired = [description, ...body.split("\n")].some((line) => RETIRED().test(line));
  if (isRetired && ELSEWHERE().test(said)) return "moved-stub";
  return lines.length <= SHORT.lines / 2 && OTHER_SKILL.test(body) && DEFERS().test(said) ? "wrapper" : null;
}
