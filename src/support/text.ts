const UNPRINTABLE = /[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu;

/** Spells out control characters, so that a stranger's text cannot drive a terminal or reorder a line. */
export function printable(text: string): string {
  return text.replace(UNPRINTABLE, unicodeEscape);
}

/** JSON with the same value, less the control characters that `JSON.stringify` lets through. */
export function printableJson(value: unknown): string {
  return JSON.stringify(value, null, 2).split("\n").map(printable).join("\n");
}

export function unicodeEscape(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
}

export function shorten(text: string, length: number): string {
  const characters = [...text.slice(0, 2 * length + 2)];
  return characters.length > length ? `${characters.slice(0, length - 1).join("")}…` : text;
}

export function number(value: number): string {
  return value.toLocaleString("en-US");
}

export function plural(count: number, one: string, many = `${one}s`): string {
  return `${number(count)} ${count === 1 ? one : many}`;
}

/** One in many is never shown as none, and all but one never as all. */
export function percent(share: number, digits = 0): string {
  const [shown, step] = [(100 * share).toFixed(digits), 10 ** -digits];
  if (share > 0 && Number(shown) === 0) return `<${step.toFixed(digits)} %`;
  if (share < 1 && Number(shown) === 100) return `>${(100 - step).toFixed(digits)} %`;
  return `${shown} %`;
}

export function duration(seconds: number): string {
  if (seconds < 90) return `${Math.ceil(seconds)} s`;
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

export function encodePath(path: string): string {
  return path.split("/").map(encodeURIComponent).join("/");
}

export function decodePath(path: string): string {
  try {
    return decodeURIComponent(path);
  } catch {
    return path;
  }
}

export function oneLine(text: string): string {
  return text.replace(/\s+/g, " ").trim();
}
