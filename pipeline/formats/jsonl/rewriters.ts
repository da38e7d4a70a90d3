import { BACKSLASH, CLOSE_OBJECT, COMMA, OPEN_OBJECT, QUOTE } from '../text/ascii';
import type { Rewriter } from '../text/records';
import { isSpace } from './tokens';

/** The string from the quote at `start` up to the one before `end`. */
export const stringAt = (text: Buffer, start: number, end: number): string =>
  JSON.parse(text.toString('utf8', start, end)) as string;

/** For what stands between a string's quotes. */
export const unescape: Rewriter = (text, start, end, output, at) =>
  at + output.write(stringAt(text, start - 1, end + 1), at);

/** Drops white space and needless escapes. Numbers keep their digits, as they would not in `JSON.parse`. */
export const compact: Rewriter = (text, start, end, output, from) => {
  let to = from;
  for (let at = start; at < end; at += 1) {
    const byte = text[at] as number;
    if (isSpace(byte)) continue;
    output[to++] = byte;
    if (byte !== QUOTE) continue;
    const [opening, copy] = [at, to - 1];
    let hasEscape = false;
    while ((output[to++] = text[++at] as number) !== QUOTE) {
      if (text[at] !== BACKSLASH) continue;
      hasEscape = true;
      output[to++] = text[++at] as number;
    }
    if (hasEscape) to = copy + output.write(JSON.stringify(stringAt(text, opening, at + 1)), copy);
  }
  return to;
};

/** Makes an object of some of an object's members. `members` has the start and end of each, from the object's start. */
export const onlyMembers =
  (members: readonly number[]): Rewriter =>
  (text, start, _, output, from) => {
    let to = from;
    for (let at = 0; at < members.length; at += 2) {
      output[to] = at === 0 ? OPEN_OBJECT : COMMA;
      to = compact(text, start + (members[at] as number), start + (members[at + 1] as number), output, to + 1);
    }
    output[to] = CLOSE_OBJECT;
    return to + 1;
  };
