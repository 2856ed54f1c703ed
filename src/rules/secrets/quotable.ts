import { looksRandom } from "./random.js";

const HIDDEN = "[hidden]";
/** The parts of an address are judged one by one, so only Base64 may have a slash. */
const LONG_VALUE = /(?<![\w./-])[A-Za-z\d+/]{32,}=*(?![\w./-])|[\w+=.~-]{16,}/g;
const COMPOUND_WORD = /^[A-Z]?[a-z]+(?:[-.][A-Z]?[a-z]+)*\.?$/;
const MAIL_ADDRESS =
  /[\p{L}\p{N}_.+-]{1,64}(?:@|\s?[[(]at[\])]\s?)[\p{L}\p{N}-]{1,63}(?:(?:\.|\s?[[(]dot[\])]\s?)[\p{L}\p{N}-]{1,63}){0,6}(?:\.|\s?[[(]dot[\])]\s?)\p{L}{2,24}/giu;
const DIGITS = /(?<![\w/.-])\+?\(?\d(?:[ ()./-]{0,2}\d){6,17}(?![\w/-])/g;
/** Dates, spans of years, version numbers and the numbers of papers have as many digits as a telephone number. */
const NO_TELEPHONE =
  /^\(?(?:(?:19|20)\d\d[-./]\d\d?[-./]\d\d?|\d\d?[-./]\d\d?[-./](?:19|20)\d\d|(?:(?:19|20)\d\d[ -]*)+|\d{1,2}(?:\.\d+){2,3}|\d{4}\.\d{4,5})$/;
const MESSENGER =
  /((?:wechat|weixin|telegram|whatsapp|qq|vx|微信号?|телеграм)\s*(?:id)?\s*[:：]\s*)@?[\w.-]{4,40}|\b(?:t|wa)\.me\/[\w+]+/giu;

/** Hides what a version must not repeat in a text that it quotes: keys, mail addresses, telephone numbers and chat accounts. */
export function quotable(text: string): string {
  return text
    .replace(MAIL_ADDRESS, HIDDEN)
    .replace(MESSENGER, (_, label = "") => label + HIDDEN)
    .replace(DIGITS, (digits) => (NO_TELEPHONE.test(digits) ? digits : HIDDEN))
    .replace(LONG_VALUE, (value) => (looksRandom(value) && !COMPOUND_WORD.test(value) ? HIDDEN : value));
}
