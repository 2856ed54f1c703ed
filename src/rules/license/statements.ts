import { anyOf } from "./wording.js";

// Finds sentences that forbid copying the work that they stand in. A skill about licences is full of the same words,
// so a ban counts only with a sign that it is about this work: a subject, a heading, or the form of a notice.

/** Where the text stands. All of a `notice` file is about terms; in the others, only parts are. */
export type DocumentKind = "skill" | "readme" | "notice";

export interface Ban {
  sentence: string;
  /** Paths that its paragraph names. If any are in the repository, the ban is for those alone. */
  paths: string[];
}

interface Section {
  heading: string;
  /** The heading that this one stands below. */
  parent: string;
  body: string;
}

const NON_COMMERCIAL =
  /non-?commercial|\bcc[- ]by[- ]n[cd]\b|\bby-n[cd]\b|polyform|commons clause|nicht[- ]?kommerziell|некоммерч|非商[业業用]/;
const BAN = anyOf(
  NON_COMMERCIAL,
  /\b(?:(?:may|must|shall|can|should) ?(?:not|never)|not (?:for|to be|allowed|permitted|licensed)|no)\b[^.;]{0,40}\b(?:redistribut|republish|resell|resale|resold|be (?:copied|sold|shared|distributed|reproduced)|commercial(?:ly| use| purpos))/,
  /\b(?:do not|may not|must not) (?:copy|(?:re)?distribute|reproduce|share|(?:re)?sell)(?:,| or | and | this (?:skill|work|repo)\w*(?! (?:to|into) )\b| without|\.?$)/,
  /\b(?:commercial (?:use|purposes?)|redistribution|distribution|copying|reproduction|resale)\b[^.;]{0,60}\b(?:prohibited|forbidden|banned|not (?:allowed|permitted)|requires? (?:a|an|prior|written|explicit|separate|permission))/,
  // "For educational purposes only" is a common disclaimer of liability, and withholds nothing.
  /\b(?:personal|private|internal)(?:,? \w+){0,3} (?:use|purposes?|study) only\b|\b(?:educational|research|academic) use only\b|\bonly for (?:personal|private|internal)\b/,
  /\b(?:is|are|remains?) (?:strictly )?(?:proprietary|confidential|closed[- ]source|source[- ]available|not open[- ]source)\b|^\W*proprietary(?: and confidential| licen[cs]e)?\W*$/,
  /(?:kommerzielle|gewerbliche) (?:nutzung|verwendung)[^.;]{0,60}(?:untersagt|verboten|nicht (?:gestattet|erlaubt)|nur mit)|keine (?:kommerzielle|gewerbliche|weitergabe)/,
  /(?:weitergabe|vervielfältigung|weiterverbreitung)[^.;]{0,60}(?:untersagt|verboten|nicht (?:gestattet|erlaubt))|(?:darf|dürfen)[^.;]{0,40}nicht[^.;]{0,40}(?:weitergegeben|kopiert|verbreitet|kommerziell)/,
  /nur (?:für den|zum|zur) (?:privaten|persönlichen|internen) (?:gebrauch|nutzung|verwendung)|(?:ist|sind) proprietär/,
  /(?:коммерческ\S+ (?:использовани|цел)|распространени|копировани|перепродаж)[^.;]{0,60}(?:запрещ|не (?:допуска|разреш))|(?:запрещ|нельзя)[^.;]{0,40}(?:коммерческ|распростран|копирова|перепрода)/,
  /(?:только|исключительно) для (?:личного|внутреннего) (?:использования|пользования)|не подлеж\S+ распространению|не для коммерческ/,
  /(?:禁止|[严嚴]禁|不得|不可|不允[许許]|[请請]勿|不能)[^。；]{0,16}(?:商用|商[业業](?:用途|使用|目的|化)|[转轉][载載售卖賣]|二次(?:分[发發]|[贩販]|销售)|再分[发發]|[传傳]播|倒[卖賣])|[仅僅只][供限][^。；]{0,10}(?:[个個]人|[学學][习習]|[内內]部)(?:[学學][习習]|使用|交流|研究)|商[用业業][^。；]{0,8}(?:需|[须須])[^。；]{0,12}授[权權]/,
  /商用利用[^。]{0,10}(?:禁止|不可|できません)|(?:無断)?(?:転載|再配布)[^。]{0,8}(?:禁止|禁じ|不可)|(?:상업적 (?:이용|사용)|재배포|무단 (?:전재|복제))[^.]{0,12}(?:금지|불가)/,
  /(?:uso comercial|redistribuci[óo]n|redistribui[çc][ãa]o|usage commercial|redistribution)[^.;]{0,40}(?:prohibid|proibid|interdit)|(?:prohibid|proibid|interdit)[^.;]{0,40}(?:comercial|commercial|redistribu)/,
  /(?:комерційн\S+ використання|розповсюдження)[^.;]{0,40}заборонен/,
);
const RESERVED =
  /all rights reserved|alle rechte vorbehalten|все права защищены|保留(?:所有|一切)[权權]利|todos los derechos reservados|tous droits réservés|todos os direitos reservados/i;
/** Most texts hold none of these, and are spared the rest. */
const WORTH_READING =
  /commerci|comerci|kommerz|gewerbl|by-n|by n|polyform|commons cl|redistrib|republi|res(?:ell|ale|old)|t (?:be )?(?:cop|distr|reprod|shar|sell|sold)|prohibi|proibi|forbid|banned|interdit|not (?:allowed|permitted|open)|(?:use|purposes?|study) only|only for|propriet|confidential|closed.source|source.avail|reserv|réserv|vorbeh|untersagt|verboten|weiterg|gestattet|erlaubt|gebrauch|nutzung|kopiert|verbreitet|оммерч|апрещ|ельзя|аспростран|опирован|ользования|защищены|аборонен|商|禁|不得|[转轉][载載售卖賣]|[仅僅只][供限]|保留|금지|불가/i;

const THIS_WORK = anyOf(
  /\b(?:this|these|our) (?:\w+ )?(?:skills?|repo(?:sitory)?|project|work|plugin|collection|software|materials?|prompts?)\b|\beverything (?:here|in this|under)\b|\ball (?:skills|contents?) (?:here|in this)\b/,
  /\b(?:diese[rsnm]?|unsere?) (?:skills?|repo\w*|projekts?|werks?|inhalte?|materialien|sammlung)\b/,
  /(?:эт(?:от|ого|и|их)|данн(?:ый|ого|ые|ых)|наст\S+) (?:навык|скилл|skill|репозитори|проект|материал)|(?:цей|цього) (?:репозитор|про[еє]кт)/,
  /[本此该該] ?(?:技能|skill|[仓倉][库庫]|[项項]目|作品|合集|插件|教程)|(?:この|本)(?:スキル|リポジトリ|プロジェクト)|(?:이|본) ?(?:스킬|저장소|프로젝트)/,
  /\b(?:est[ea]|ce|cette) (?:skill|repositorio|repositório|proyecto|projeto|habilidad|dépôt|projet|compétence)\b/,
);
/** "Use this skill to find what may not be redistributed" is about its job. */
const ITS_JOB = anyOf(
  /\b(?:use|run|invoke|load) th(?:is|ese) skill|\bskills? (?:\w+ )?(?:helps?|checks?|flags?|finds?|detects?|reviews?|scans?|audits?|explains?|covers?|reports?|lists?|warns?|uses?|wraps?|calls?|tells?|identif|ensures?|verif|shows?|answers?)/,
  /(?:verwende|nutze) diesen|(?:prüft|erkennt|erklärt|findet|hilft)\b|используй|проверяет|находит|помогает|объясняет|(?:技能|skill) ?(?:可以?|会|會|将|能)?(?:用[于於来](?!商)|[帮幫]助|[检檢][查测]|[识識][别別]|[审審]|判断|扫描)|使用[本此该]/,
);
const CONDITIONAL =
  /^\W*(?:if|when|whether|check|flag|ask|warn|verify|e\.g|for example|example|wenn|falls|prüfe|если|когда|проверь|например|如果|若|当|例如|[检檢]查)(?![a-zа-яäöü])|[?？]\s*$/i;
const SOMETHING_ELSE =
  /\b(?:logos?|trademarks?|brand\w*|fonts?|icons?|images?|artwork|photos?|screenshots?|third[- ]party|dependenc\w+|data ?sets?|weights|models?|upstream)\b|商[标標]|字[体體]|[图圖][片标]|第三方|[数數][据據]集|模型|сторонн|логотип|шрифт|\bdritt|\bmarken?\b|schrift/i;
const PERMITS =
  /\bcommercial (?:and|or) non-?commercial|non-?commercial (?:and|or) commercial|\bno (?:\w+ )?(?:restrictions?|limits?)\b|\bnot (?:only|just|limited|required)\b|不[仅僅]|商[业業用](?:和|或|与|及)非商|коммерческ\S+ и некоммерч/i;
const TERMS_HEADING = anyOf(
  /^(?:(?:licen[cs](?:e|ing)|copyright|legal|terms|usage terms|terms of use|disclaimer|notice|rights|attribution|credits|lizenz|urheberrecht|nutzungsbedingungen|rechtliches|лицензия|ліцензія|авторские права|условия использования|licen[cç][ia]a?|ライセンス|라이선스|(?:[开開]源|使用|授[权權]|版[权權]|免[责責]|法律|[许許]可)?(?:[许許]可[证證]?|[协協][议議]|授[权權]|版[权權]|[声聲]明|[条條]款)(?:信息|[说說]明)?)(?: ?(?:and|und|и|与|和|&|\/) ?| |$))+$/,
  /^(?:usage restrictions|restrictions (?:on|of) use|nutzungs(?:ein|be)schränkungen|ограничения (?:на )?использовани[яе]|(?:使用|利用)(?:限制|制限))$/,
);
/** Such a heading is about this work only where it stands below one of those above. */
const CLAUSE_HEADING =
  /restrictions?|limitations?|conditions|commercial|prohibited|not (?:allowed|permitted)|compliance|schränkung|kommerziell|ограничени|коммерческ|запрещ|限制|商[用业業]|禁止|合[规規]/i;
const NOTICE_FORM =
  /^\W*(?:©|\(c\)|copyright\b|licen[cs]ed? ?(?::|under)|lizenz ?:|лицензия ?:|版[权權]|(?:[许許]可[证證]?|授[权權]|[协協][议議]) ?[:：]|[仅僅只][供限]|for (?:personal|internal|educational)\b|(?:personal|internal) use only|только для личного|nur für den privaten|proprietary and confidential)/i;
const OPEN_LICENSE = /\b(?:MIT|Apache|BSD|ISC|A?GPL|LGPL|MPL|CC0|Unlicense)(?![a-z])|\bCC[- ]BY(?![- ]N)/;
const COPYLEFT = /\bA?GPL/;
const PATH = /(?<![\w/:.-])(?:\.\/)?((?:[\w.-]+\/)+[\w.*-]*)|`([\w.-]+)`/g;
const MAX_PARAGRAPH_CHARACTERS = 3000;

/** Wording that plainly bans copying or commercial use, whatever it is said of. */
export function bans(text: string): boolean {
  return text.split(/\n\s*\n/).some((part) => BAN.test(part.slice(0, MAX_PARAGRAPH_CHARACTERS).replace(/\s+/g, " ")));
}

/** The statements in a Markdown or plain text that forbid copying the work that it belongs to. */
export function bansIn(text: string, setting: DocumentKind): Ban[] {
  if (!WORTH_READING.test(text)) return [];
  const found: Ban[] = [];
  for (const { heading, parent, body } of sectionsOf(text)) {
    const isClause = TERMS_HEADING.test(parent) && CLAUSE_HEADING.test(heading);
    const isAboutTerms =
      TERMS_HEADING.test(heading) || ((isClause || setting === "notice") && !SOMETHING_ELSE.test(heading));
    const namesOpenLicense = OPEN_LICENSE.test(body);
    for (const paragraph of body.split(/\n\s*\n|\n(?=\s*(?:[-*+|]|\d+[.)])\s)/)) {
      if (paragraph.length > MAX_PARAGRAPH_CHARACTERS || !WORTH_READING.test(paragraph)) continue;
      for (const sentence of paragraph.split(/(?<=[.!?])\s+(?=\P{Ll})|(?<=[。！？])|\n(?=\P{Ll})/u)) {
        const plain = sentence
          .replace(/\]\([^)]*\)|[*_`>]|<!--|-->/g, "")
          .replace(/\s+/g, " ")
          .trim();
        const isNotice = NOTICE_FORM.test(plain) || (RESERVED.test(plain) && NOTICE_FORM.test(paragraph));
        // Beside an open licence, and in a NOTICE, "all rights reserved" is only the old copyright formula.
        const reserves =
          RESERVED.test(plain) &&
          !namesOpenLicense &&
          (setting === "skill" || (setting === "readme" && isAboutTerms) || THIS_WORK.test(plain));
        const isOffer =
          COPYLEFT.test(body) &&
          !NON_COMMERCIAL.test(plain) &&
          /commercial licen|商[业業]授[权權]|requires? a/i.test(plain);
        if (!(reserves || BAN.test(plain)) || isOffer || PERMITS.test(plain) || CONDITIONAL.test(plain)) continue;
        const isSaidOfThis = THIS_WORK.test(plain) && !ITS_JOB.test(plain);
        const isStandalone = isNotice && !/^\s*[-*+|]\s/.test(paragraph);
        const isOfOthers =
          SOMETHING_ELSE.test(plain.slice(0, Math.max(0, plain.search(BAN)))) ||
          (!isSaidOfThis && SOMETHING_ELSE.test(plain));
        if ((isSaidOfThis || isAboutTerms || isStandalone) && !isOfOthers)
          found.push({
            sentence: plain,
            paths:
              pathsIn(sentence).length > 0
                ? pathsIn(sentence)
                : pathsIn(/^\W*(?:these|they|those)\b/i.test(plain) ? paragraph : ""),
          });
      }
    }
  }
  return found;
}

function pathsIn(text: string): string[] {
  return [...text.matchAll(PATH)].map(([, path, name]) => (path ?? name ?? "").replace(/[/*.]+$/, ""));
}

/** Without fenced code, which holds examples. The page's title is no parent, since it names the subject. */
function sectionsOf(text: string): Section[] {
  let section: Section = { heading: "", parent: "", body: "" };
  const sections = [section];
  const headingsByLevel: string[] = [];
  let fence = "";
  for (const line of text.split("\n")) {
    const marker = /^\s*(`{3,}|~{3,})/.exec(line)?.[1] ?? "";
    if (marker && (!fence || marker.startsWith(fence))) fence = fence ? "" : marker;
    const [, hashes, written] = (!fence && /^(#{1,6})\s+(.{1,100})$/.exec(line)) || [];
    if (!hashes || !written) {
      section.body += fence || marker ? "\n" : `${line}\n`;
      continue;
    }
    const heading = written
      .replace(/[^\p{L}&/ ]+/gu, " ")
      .replace(/\s+/g, " ")
      .trim();
    headingsByLevel.length = hashes.length;
    section = { heading, parent: headingsByLevel.slice(2).findLast(Boolean) ?? "", body: "" };
    headingsByLevel.push(heading);
    sections.push(section);
  }
  return sections;
}
