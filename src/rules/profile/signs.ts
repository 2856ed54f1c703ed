// The commands and calls that show each capability in a passage of code.

import { unique } from "../../support/collections.js";
import type { Capability } from "./capabilities.js";
import type { Passage } from "./passages.js";

const anyOf = (...patterns: RegExp[]): string => patterns.map(({ source }) => source).join("|");

const BEFORE_A_COMMAND =
  /(?:^[ \t>]*(?:\$ +|PS> *)?|[|;&({] *|-exec +)(?:(?:sudo|time|then|do|if|exec|nohup|timeout \d+|xargs(?: -\S+)*|[A-Z_]+=\S*|!) +)*/;
const BEFORE_A_SUBPROCESS = /\b(?:run|call|check_\w+|Popen|system|exec\w*|spawn\w*|shell|Command)\(\s*\[?\s*f?["'`]/;

const COMMANDS = {
  network: anyOf(
    /(?:curl(?:\.exe)?|wget|Invoke-WebRequest|Invoke-RestMethod|iwr|irm|yt-dlp|ssh|scp|sftp|ping|dig|nslookup|whois|nmap|traceroute|telnet) +(?!--?(?:version|help)\b)\S/,
    /(?!git |export |echo )[a-z][\w.-]* +(?:[\w./-]+ +){0,4}["']?https?:\/\//,
    /git +(?:-C +\S+ +)?(?:clone|fetch|pull|push|ls-remote)\b/,
    /(?:gh|glab) +(?:api|pr|mr|issue|repo|release|run|workflow|search|gist|project|label)\b/,
    /(?:aws|gcloud|gsutil|az|kubectl|doctl|heroku|flyctl) +(?!--?(?:version|help)\b)[-a-z]/,
    /(?:npx +)?(?:wrangler|vercel|netlify|firebase|supabase) +(?:deploy|login)\b|(?:npm|cargo) +publish\b|docker +(?:pull|push)\b/,
  ),
  installs: anyOf(
    /(?:(?:\S*python[\d.]*|uv) +(?:-m +)?)?\S*pip[3x]? +install\b/,
    /(?:npm|pnpm|yarn|bun) +(?:global +)?(?:install|i|add|ci)\b(?![-:])/,
    /uv +(?:add|sync|tool +install)\b|(?:poetry|pipenv|bundle|composer) +(?:add|install|require)\b/,
    /(?:brew|apt(?:-get)?|yum|dnf|zypper|snap|choco|winget|scoop|gem|cargo|go|conda|mamba|mise|helm) +(?:-\S+ +)*install\b/,
    /apk +add\b|pacman +-S|cargo +add\b|go +get\b|dotnet +(?:add +(?:\S+ +)?package|tool +install)\b|Install-(?:Module|Package)\b/,
    /npx +(?:-y +)?\S+ +(?:add|install)\b|playwright +install\b|(?:flutter|dart) +pub +add\b|mix +deps\.get\b/,
  ),
  deletes: anyOf(
    /(?:rm|rmdir|shred|unlink|rimraf|Remove-Item|git +rm|git +clean) +(?:-\S+ +)*[^\s-]|xargs(?: -\S+)* +rm\b/,
    /(?:del|rd) +\/\w|find +[^\n]* -delete\b/,
  ),
};

const CALLS = {
  network: anyOf(
    /\b(?:requests|httpx|axios|got|ky)\.(?:get|post|put|patch|delete|head|request|stream|create|Session|(?:Async)?Client)\b|\baxios\(/,
    /\b(?:urlopen|urlretrieve|ClientSession|HTTPS?Connection|create_connection|curl_init|SMTP(?:_SSL)?|IMAP4(?:_SSL)?|TelegramClient|YoutubeDL)\(/,
    /(?<![\w.])fetch\(|\bhttps?\.(?:[gG]et|[pP]ost|request|NewRequest\w*)\(|\bnew (?:WebSocket|HttpClient|XMLHttpRequest)\(|Net::HTTP|reqwest::|URLSession\./,
    /\b(?:(?:Async|Azure)?OpenAI|(?:Async)?Anthropic|GoogleGenAI|Octokit|genai\.(?:Client|GenerativeModel)|boto3\.(?:client|resource))\(|\bgoogleapiclient\b/,
    /\bimport (?:yfinance|akshare|tushare|feedparser|dashscope)\b|\.goto\(\s*f?["'`]https?:/,
  ),
  installs: anyOf(/["']pip["'],\s*["']install["']|\binstall\.packages\(/),
  deletes: anyOf(
    /\b(?:rmtree|os\.(?:remove|unlink|rmdir|removedirs|Remove(?:All)?)|(?:rm|rmdir|unlink)Sync|fs\w*\.(?:promises\.)?(?:rm|rmdir|remove)|unlink|rimraf|send2trash)\(/,
    /\b(?:File|Directory)\.[dD]elete\(|\bFileUtils\.rm|\bremove_(?:file|dir_all)\(/,
  ),
};

/** The name of a variable that holds a key. A placeholder and the name of a limit are none. */
export const CREDENTIAL_NAME =
  /(?<![\w-])(?!YOUR_|MY_)(?:[A-Z][A-Z\d]*_)*(?:API_?KEY|(?:ACCESS|SECRET|PRIVATE|APP|AUTH|ROLE|SUBSCRIPTION)_KEY(?:_ID)?|(?<!(?:MAX|PAGE|NEXT|CSRF|PAD|EOS)_)TOKEN|SECRET|PASSWORD|PASSWD|CREDENTIALS|(?<=_)PAT|(?<=_)COOKIES?)(?![\w-])/;
const NAME = CREDENTIAL_NAME.source;
const READS_A_KEY = {
  inShell: String.raw`(?:\$\{?|\$env:|%|^[ \t]*(?:export|setx?) +)${NAME}`,
  inProgram: String.raw`(?:\b(?:environ|ENV|env|[gG]et_?[eE]nv\w*|GetEnvironmentVariable|env::var)(?:\.get|\.fetch)?\s*[.[(]\s*["'\x60]?|_(?:ENV|VAR)\w* *= *["'])${NAME}`,
  inSettings: String.raw`\b(?:config|cfg|conf|settings|secrets|creds)\w*(?:\[|\.get\()["'](?:\w*_)?(?:api_?[kK]ey|token|secret|password)["']`,
  inFile: anyOf(
    /\bload_dotenv\(|\bdotenv(?:\/config|["']?\)?\.config)|\bsource +\S*\.env\b|\.aws\/credentials|\.ssh\/id_|\.netrc\b|[/"'](?:credentials|tokens?|cookies|client_secret\w*|service[-_]account)\.(?:json|txt|pickle)\b|security +find-generic-password|keyring\.get_password/,
  ),
};
export const MCP_TOOL = /\bmcp__[\w-]+|\bmcp_[a-z\d-]+_[a-z]\w+\(/;

const asCommand = (command: string): string => `${BEFORE_A_COMMAND.source}(?:${command})`;
/** A program gives a subprocess its arguments in one string, or in a list of them. */
const asCall = (name: keyof typeof CALLS): string =>
  `${CALLS[name]}|${BEFORE_A_SUBPROCESS.source}(?:${COMMANDS[name].replaceAll(" +", `(?: +|["'],\\s*\\[?f?["']?)`)})`;

function patterns(sources: Partial<Record<Capability, string>>): [Capability, RegExp][] {
  return Object.entries(sources).map(([capability, source]) => [capability as Capability, new RegExp(source, "m")]);
}

const SIGNS: Record<Passage["kind"], [Capability, RegExp][]> = {
  // A shell passage often holds a program, after `python -c` or in a here-document.
  shell: patterns({
    network: `${asCommand(COMMANDS.network)}|${CALLS.network}`,
    installs: asCommand(COMMANDS.installs),
    deletes: `${asCommand(COMMANDS.deletes)}|${CALLS.deletes}|\\btrap +["']rm `,
    credentials: Object.values(READS_A_KEY).join("|"),
    mcp: `${MCP_TOOL.source}|\\b(?:mcp +add|mcporter +call)\\b`,
  }),
  program: patterns({
    network: asCall("network"),
    installs: asCall("installs"),
    deletes: asCall("deletes"),
    credentials: `${READS_A_KEY.inProgram}|${READS_A_KEY.inSettings}|${READS_A_KEY.inFile}`,
    mcp: MCP_TOOL.source,
  }),
  span: patterns({
    network: asCommand(COMMANDS.network),
    installs: asCommand(COMMANDS.installs),
    deletes: asCommand(COMMANDS.deletes),
    credentials: String.raw`^(?:\$\{?|export )?(?=[A-Z\d]+_)${NAME}`,
  }),
  settings: patterns({ mcp: '"mcpServers"' }),
};

const ADDRESS =
  /\b(?:https?|wss?):\/\/(?:[^\s/@"']{1,100}@)?([\w.-]{1,200}|\[::1\])(?![\w.-]*[{$])|(?<=["'\s])(localhost|127\.0\.0\.1)(?=:\d|["'])/g;
const LOOPBACK = /^(?:localhost|127\.|0\.0\.0\.0|\[::1\])/;
const HOST = /^(?:[a-z\d][a-z\d-]*\.)+[a-z]{2,24}$|^\d+(?:\.\d+){3}$/;
/** Placeholders, and the addresses that only name an XML vocabulary. */
const NEVER_CALLED = /(?:^|\.)(?:example\.(?:com|org|net)|w3\.org|purl\.org|schema\.org)$|^schemas?\.|your|xxx/;
const COMMAND_END = /(?<!\\|`)\n/g;

export interface Shown {
  capability: Capability;
  line: number;
}

/** Returns the first line that shows each capability in a passage, and the hosts that it calls. */
export function signsIn(passage: Passage, kept: () => string[]): { shown: Shown[]; hosts: string[] } {
  const { kind, code } = passage;
  const lineAt = (index: number): number => passage.line + code.slice(0, index).split("\n").length - 1;
  const shown: Shown[] = [];
  const hosts: string[] = [];
  for (const [capability, pattern] of SIGNS[kind]) {
    const match = pattern.exec(code);
    if (!match) continue;
    const calls = capability === "network" ? remoteCalls(passage, pattern, kept) : [{ index: match.index, hosts: [] }];
    hosts.push(...calls.flatMap((call) => call.hosts));
    if (calls[0]) shown.push({ capability, line: lineAt(calls[0].index) });
  }
  return { shown, hosts: unique(hosts) };
}

/** A call goes to the addresses in its own command. If it has none, it goes to those that its file keeps in strings. */
function remoteCalls({ code }: Passage, pattern: RegExp, kept: () => string[]): { index: number; hosts: string[] }[] {
  return [...code.matchAll(new RegExp(pattern, "gm"))].flatMap(({ index, 0: call }) => {
    COMMAND_END.lastIndex = index + call.length;
    const command = code.slice(index, COMMAND_END.exec(code)?.index);
    const own = hostsIn(command);
    const named = own.length > 0 ? own : kept();
    const isLocal = (named.length > 0 && named.every((host) => LOOPBACK.test(host))) || /\(\s*["'`]\//.test(command);
    const hosts = named.filter((host) => HOST.test(host) && !LOOPBACK.test(host) && !NEVER_CALLED.test(host));
    return isLocal ? [] : { index, hosts };
  });
}

/** Returns the hosts that some passages keep in strings and variables. */
export function hostsKeptIn(passages: Passage[]): string[] {
  const addresses = passages.flatMap(({ code }) => code.match(/(?<=["'`=]|:-)(?:https?|wss?):\/\/[^\s"'`}]+/g) ?? []);
  return unique(hostsIn(addresses.join(" ")));
}

function hostsIn(text: string): string[] {
  return [...text.matchAll(ADDRESS)].map(([, host, local]) => (host ?? local ?? "").toLowerCase().replace(/\.$/, ""));
}
