import {
  BACKSLASH,
  INVALID,
  LOWER_CASE,
  MINUS,
  NINE,
  PLUS,
  POINT,
  QUOTE,
  SMALL_E,
  SMALL_U,
  SPACE,
  TAB,
  ZERO,
} from '../text/ascii';
import { Skipper } from '../text/skipper';

const SHORT_ESCAPES = Buffer.from('"\\/bfnrt');
const HEX_VALUES = Int32Array.from({ length: 256 }, (_, byte) => {
  const value = Number.parseInt(String.fromCharCode(byte), 16);
  return Number.isNaN(value) ? INVALID : value;
});
/** Python writes the last three. They are no numbers to any column, but `nulls` can name them. */
const WORDS = ['null', 'true', 'false', 'NaN', 'Infinity', '-Infinity'].map((word) => Buffer.from(word));

export const isSpace = (byte: number | undefined): boolean => byte === SPACE || byte === TAB;
const isDigit = (byte = 0): boolean => byte >= ZERO && byte <= NINE;

function passDigits(text: Buffer, start: number): number {
  let at = start;
  while (isDigit(text[at])) at += 1;
  return at > start ? at : INVALID;
}

function passWord(text: Buffer, start: number): number {
  for (const word of WORDS) {
    let at = 0;
    while (at < word.length && word[at] === text[start + at]) at += 1;
    if (at === word.length) return start + at;
  }
  return INVALID;
}

/** Returns the end of a number, or of a word such as `true`. */
export function passBareValue(text: Buffer, start: number): number {
  const first = text[start] === MINUS ? start + 1 : start;
  let at = text[first] === ZERO ? first + 1 : passDigits(text, first);
  if (at === INVALID) return passWord(text, start);
  if (text[at] === POINT) at = passDigits(text, at + 1);
  if (at === INVALID || ((text[at] ?? 0) | LOWER_CASE) !== SMALL_E) return at;
  return passDigits(text, at + (text[at + 1] === PLUS || text[at + 1] === MINUS ? 2 : 1));
}

/** The UTF-16 unit that `\uXXXX` stands for. Anything else gives a negative number. */
function unitAt(text: Buffer, start: number): number {
  if (text[start] !== BACKSLASH || text[start + 1] !== SMALL_U) return INVALID;
  let unit = 0;
  for (let at = start + 2; at < start + 6; at += 1) unit = (unit << 4) | (HEX_VALUES[text[at] ?? 0] as number);
  return unit;
}

const isHighSurrogate = (unit: number): boolean => unit >> 10 === 0xd800 >> 10;
const isLowSurrogate = (unit: number): boolean => unit >> 10 === 0xdc00 >> 10;

/** Half a surrogate pair is refused, as UTF-8 cannot hold it. */
function passEscape(text: Buffer, start: number): number {
  const unit = unitAt(text, start);
  if (unit < 0) return SHORT_ESCAPES.indexOf(text[start + 1] ?? 0) >= 0 ? start + 2 : INVALID;
  if (isHighSurrogate(unit)) return isLowSurrogate(unitAt(text, start + 6)) ? start + 12 : INVALID;
  return isLowSurrogate(unit) ? INVALID : start + 6;
}

const inString = new Skipper(QUOTE, BACKSLASH);

/** Passes over strings and white space, and counts what a compact line would spell otherwise. */
export class Tokens {
  escapes = 0;
  spaces = 0;

  passString(text: Buffer, words: DataView, start: number): number {
    const { length } = text;
    if (text[start] !== QUOTE) return INVALID;
    for (let at = start + 1; at !== INVALID;) {
      at = inString.skip(words, length, at);
      const byte = at < length ? (text[at] as number) : 0;
      if (byte === QUOTE) return at + 1;
      if (byte < SPACE) break;
      if (byte === BACKSLASH) this.escapes += 1;
      at = byte === BACKSLASH ? passEscape(text, at) : at + 1;
    }
    return INVALID;
  }

  passSpace(text: Buffer, start: number): number {
    let at = start;
    for (; at < text.length && isSpace(text[at]); at += 1) this.spaces += 1;
    return at;
  }
}
