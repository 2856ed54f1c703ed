import { posix } from "node:path";
import { lazy } from "../../support/collections.js";
import { tryParseJson } from "../../support/validate.js";
import { KeywordSearch } from "../keyword-search.js";
import { isPlaceholder, looksRandom } from "./random.js";

// Finds secrets by where they stand and by their form, and not by any one vendor's format.

const CREDENTIAL_WORDS = lazy(
  () =>
    new KeywordSearch(
      "key|token|secret|pass|pwd|auth|bearer|basic|credential|cookie|session|webhook|hooks|kennwort|schlüssel|" +
        "пароль|токен|ключ|секрет|密钥|密鑰|秘钥|密码|密碼|令牌|口令|パスワード|トークン|キー|비밀번호|토큰|contraseña|clave|senha|chave|mot de passe",
    ),
);
/** These words only start like a credential's name, or name a value that is no credential. */
const OTHER_NAME =
  /^(?:key(?:word|board|frame|note|code|stroke|map|ring|chain|point|name|id|_?(?:id|name|path|file|hash|fingerprint))|token(?:iz|_?(?:id|address|mint|url|uri|endpoint|type|hash))|pass(?:ed|es|ing|age|ive|thr|port)|auth(?:or(?!iz)|_?(?:url|uri|domain|provider))|session_?(?:name|dir|file|path)|secret_?(?:name|id|arn|ref|path)|basic[a-z]|cookiecutter)/i;
const HARMLESS_QUALIFIER =
  /(?:pub(?:lic|lishable)?|websocket|inchi|site|anon|idempotency|cache|primary|foreign|partition|sort|row|item|object|image|file|doc|page|next|prev|sync|continuation|cursor|parent|node|folder|spreadsheet|sheet|obj|wiki|project|issue|dedupe?|content|build|asset)[-_ ]?$/i;
/** After the rest of the name come an optional type, a sign of assignment, and the value. */
const VALUE_AFTER_NAME =
  /[\p{L}\w.-]{0,30}[\\"'`\]*)]{0,4}(?: ?: ?[A-Za-z][\w.[\]|<> ]{0,24}(?==)| string(?= =))?(?:[ \t]*(?:[:=：＝]{1,2}>?|<-|\?=|[,|>(]|\|\||\?\?|or\b|is\b|为|是)[ \t*]*(?:\r?\n[ \t]*(?=["']))?|[ \t]+)(?:value=|(?:Bearer|Basic|Token|Bot) +)?(\\?[bfr@]?["'`]|<string>)?([^\s"'`<>\\,;&()[\]{}|]{8,2000})(.?)/iuy;
const WEBHOOK_PATH = /[^\s"'`/]{0,40}\/([^\s"'`)<>]{16,300})/y;
const IN_ADDRESS = /(?::\/\/|\w\.[a-z]{2,6}\/)(?:[^\s"'`]*[/.])?$/;
const MAX_ADDRESS_START = 100;
const ADDRESS = /^(?:[a-z\d-]+\.)+[a-z]{2,6}\//;
const PASSWORD_IN_ADDRESS = /:\/\/[^\s:/@"']{0,80}:([^\s@/"']{8,200})@/g;
/** Most vendors put a short prefix and an underscore or a hyphen before a long random part. */
const PREFIXED = /(?<![\w/.+=%-])(?:[a-z]{2,10}[-_]){1,3}([A-Za-z0-9][\w-]{27,250})(?![\w/.+=-])/g;
const KNOWN_FORMS =
  /(?<![A-Za-z0-9+/-])(?:AIza|LTAI|AKID|GOCSPX-|ya29\.|SG\.|dapi|sk-)([\w.-]{16,200})|\d{8}:(AA[\w-]{30,40})/g;
const WEB_TOKEN = /\beyJ[\w-]{8,2000}\.(eyJ[\w-]{8,4000})\.([\w-]{20,1000})/g;
const PRIVATE_KEY =
  /(?:PRIVATE KEY(?: BLOCK)?-----|Private-Lines: \d+|AGE-SECRET-KEY-)(?:\s|\\[nr]|["',+]|[A-Z][\w-]+: .*)*([A-Za-z0-9+/=]{40,})/g;
/** These keys are made to be shown to every visitor of a page, and these ids only name an object. */
const PUBLIC_VALUE =
  /^(?:pk[-_]|phc_|sb_publishable|pub[-_]|ssh-|0x[0-9a-f]{40}$|sha\d{1,3}[-:]|data:|https?:|(?:cus|sub|price|prod|acct|evt|req|msg|toolu|srvtoolu|call|resp|run|file|asst|thread|user|org|proj|img|ou|oc|om|on|cli|dpl|prj|team|chatcmpl|msgbatch|pi|ch|cs)[-_])/i;
const UUID = /^[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i;
/** Such a name leaves no doubt that its value is a credential, even if that is a UUID or is short. */
const SURE_NAME = /api[-_ ]?(?:key|token)|(?:access|auth|bot|refresh)[-_ ]?token|secret|passw|pwd|пароль|密[钥鑰码碼]/i;
const CREDENTIAL_FILE =
  /^(?:\.env(?:\..+)?|.+\.env|\.netrc|_netrc|\.npmrc|\.pypirc|\.git-credentials|credentials|secrets?\.\w+)$/i;
const SAMPLE_FILE = /example|sample|template|\.dist$|\.tpl$|defaults/i;
const KEY_STORE = /\.(?:p12|pfx|jks|keystore|kdbx|keychain)$|^(?:id_(?:rsa|dsa|ecdsa|ed25519)|\.pgpass|\.htpasswd)$/i;
const SET_CREDENTIAL =
  /^[^#\n]{0,80}?(?:passw(?:or)?d|_pass|pwd|secret|token|api_?key)["']?[ \t]*[=: ][ \t]*["']?([^\s"']{6,})/gim;
/** The name of a constant, or a type with its version as in `Vendor.Service/things@2023-07-01`. */
const CONSTANT = /^[A-Z]{1,12}\d{0,3}(?:_[A-Z]{1,12}\d{0,3})+$|@\d{4}-\d\d-\d\d/;
const MIN_CHARACTERS_BESIDE_ANY_NAME = 20;

/** Returns the values in a text that look like live credentials. */
export function tokensIn(text: string): string[] {
  const captured = (form: RegExp): string[] =>
    [...text.matchAll(form)].map(([, first, second]) => first ?? second ?? "");
  const values = [
    ...valuesBesideNames(text),
    ...captured(KNOWN_FORMS),
    ...captured(PASSWORD_IN_ADDRESS),
    ...[...text.matchAll(PREFIXED)].filter(isPrefixedKey).map(([whole]) => whole),
    ...[...text.matchAll(WEB_TOKEN)]
      .filter(([, claims = ""]) => !isPublicToken(claims))
      .map(([, , signature = ""]) => signature),
  ];
  const keys = captured(PRIVATE_KEY).filter((body) => !/(.)\1{19}|example|your/i.test(body));
  return [...values.filter((value) => looksRandom(value) && !isPlaceholder(value)), ...keys];
}

/** Whether a file is a credential by its name. In a file of settings such as `.env`, a password counts however simple it is. */
export function isCredentialFile(path: string, text: string): boolean {
  const name = posix.basename(path);
  if (SAMPLE_FILE.test(name) || text.trim().length === 0) return false;
  if (KEY_STORE.test(name)) return !isPlaceholder(text) || text.includes("\0");
  if (!CREDENTIAL_FILE.test(name) || /\.(?:md|py|[jt]s|sh|go|rb|rs|tf)$/.test(name)) return false;
  return [...text.matchAll(SET_CREDENTIAL)].some(
    ([, value = ""]) => !isPlaceholder(value) && !/^(?:true|false|none|null)$/i.test(value),
  );
}

function valuesBesideNames(text: string): string[] {
  return CREDENTIAL_WORDS()
    .matchesIn(text)
    .flatMap(({ index, 0: word }) => {
      const before = text.slice(Math.max(0, index - 20), index);
      const name = text.slice(index, index + 30);
      if (OTHER_NAME.test(name) || (/^(?:key|token)/i.test(word) && HARMLESS_QUALIFIER.test(before))) return [];
      const isSure = SURE_NAME.test(before.slice(-8) + name.slice(0, word.length + 2));
      const value = /hook/i.test(word) ? webhookAt(text, index) : valueAt(text, index + word.length);
      if (!value || PUBLIC_VALUE.test(value) || value.startsWith("eyJ")) return [];
      return isSure || (value.length >= MIN_CHARACTERS_BESIDE_ANY_NAME && !UUID.test(value)) ? [value] : [];
    });
}

function valueAt(text: string, at: number): string | undefined {
  VALUE_AFTER_NAME.lastIndex = at;
  const [whole = "", quote, value = "", next] = VALUE_AFTER_NAME.exec(text) ?? [];
  const isCode = !quote && (next === "(" || next === "[" || /::|=[^=]/.test(value));
  const isPath =
    /^[.~/]|\.[a-z]{2,5}$/.test(value) && /\/|\.[a-z]{2,5}$/.test(value) && !/[A-Z].*\d.*[A-Z].*\d/.test(value);
  // Without a quotation mark or a sign of assignment, a plain word is the next word of a sentence.
  const isProse = !quote && !/[:=：＝]/.test(whole) && /^\p{Lu}?\p{Ll}+\W*$/u.test(value);
  if (isProse || CONSTANT.test(value) || ADDRESS.test(value)) return undefined;
  // Text in another script is prose, and a sign before a value marks a variable.
  return isCode || isPath || /[^!-~]|^[$%#@*-]|^:/.test(value) ? undefined : value.replace(/[.:*]+$/, "");
}

/** Whoever has the address of a webhook can post to it, so its last part is a credential. */
function webhookAt(text: string, at: number): string | undefined {
  if (!IN_ADDRESS.test(text.slice(Math.max(0, at - MAX_ADDRESS_START), at))) return undefined;
  WEBHOOK_PATH.lastIndex = at;
  return WEBHOOK_PATH.exec(text)?.[1]?.split("/").at(-1)?.replaceAll("-", "");
}

/** Without a credential's name beside it, a value must have capitals, small letters and digits, which a checksum has not. */
function isPrefixedKey([whole, random = ""]: RegExpMatchArray): boolean {
  const longest = random.split(/[-_]/).reduce((a, b) => (b.length > a.length ? b : a));
  return (
    !PUBLIC_VALUE.test(whole) &&
    longest.length >= 20 &&
    [/[a-z]/, /[A-Z]/, /\d/].every((kind) => kind.test(longest)) &&
    looksRandom(longest)
  );
}

/** A JSON Web Token is public if it is for the anonymous role, or is the sample that every tutorial shows. */
function isPublicToken(claims: string): boolean {
  const json = JSON.stringify(tryParseJson(Buffer.from(claims, "base64url").toString()) ?? "");
  return /"role":"anon"|"sub":"1234567890"|example|"iss":"supabase-demo"/.test(json);
}
