// Some formats part a credential from its name, or encode it. Each is written out here as `name: value`, as the rules read it.

const NAME_THEN_VALUE =
  /\bname["']?\s*:\s*["']?([\w.-]{1,80})["']?\s*,?(?:\s*["']?\w+["']?\s*:\s*(?:"[^"\n]{0,200}"|[\w.]+),){0,12}?\s*["']?value["']?\s*:\s*["']?([^\s"',]{8,2000})/g;
const COOKIE_FIELD = /"(?:httpOnly|sameSite|hostOnly)"\s*:/;
const JSON_VALUE = /"value"\s*:\s*"([^\s"]{16,2000})"/g;
const COOKIE_LINE = /^\S+\t(?:TRUE|FALSE)\t\S*\t(?:TRUE|FALSE)\t\d+\t\S+\t(\S{16,2000})/gm;
const ENCODED =
  /([\w.-]{1,80})["']?[ \t]*[:=][ \t]*["']?((?:[A-Za-z0-9+/]{4}){3,4000}(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?)(?![\w+/=-])/g;
const CLUSTER_SECRET = /\bkind["']?\s*:\s*["']?Secret\b/;

/** Returns the lines to be read besides the text itself. Any cookie of a browser's export may be a session's. */
export function unfolded(text: string): string {
  const cookies = [
    ...(COOKIE_FIELD.test(text) ? text.matchAll(JSON_VALUE) : []),
    ...(text.includes("\tTRUE\t") || text.includes("\tFALSE\t") ? text.matchAll(COOKIE_LINE) : []),
  ];
  const pairs = text.includes("value") ? [...text.matchAll(NAME_THEN_VALUE)] : [];
  return [
    ...cookies.map(([, value]) => `cookie: "${value}"`),
    ...pairs.map(([, name, value]) => `${name}: "${value}"`),
    ...(CLUSTER_SECRET.test(text) ? decodedValues(text) : []),
  ].join("\n");
}

/** A Kubernetes Secret holds its values in Base64, under any names. */
function decodedValues(text: string): string[] {
  return [...text.matchAll(ENCODED)].flatMap(([, , encoded = ""]) => {
    const decoded = Buffer.from(encoded, "base64").toString("latin1");
    return /^[\s -~]+$/.test(decoded) ? `secret: "${decoded.trim()}"` : [];
  });
}
