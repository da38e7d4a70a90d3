import type { Feed } from '../../../config/feed';
import type { TextFormat } from '../../../config/format';
import type { FileReader } from '../reading';
import { OPEN_OBJECT } from '../text/ascii';
import { lineEnd, nextLineStart } from '../text/lines';
import { textReader } from '../text/read-text';
import type { Records } from '../text/records';
import { jsonlLayout } from './layout';
import { LineScanner } from './scanner';

/** White space includes the byte order mark of a file that was joined to another. */
const indentOf = (line: string): number => Buffer.byteLength(/^[\s\cZ]*/.exec(line)?.[0] ?? '');

/** Returns where the line ends. */
function takeLine(scanner: LineScanner, text: Buffer, start: number, line: number, records: Records): number {
  let content = start;
  if (text[start] !== OPEN_OBJECT) {
    const end = lineEnd(text, start);
    content += indentOf(text.toString('utf8', start, end));
    if (content === end) return end;
  }
  scanner.scan(text, content);
  const { flaw, end } = scanner;
  if (flaw) {
    records.addMalformed(text.toString('utf8', start, end), line, flaw, scanner.holdsFile);
  } else {
    records.add(text, scanner, line);
    for (const [cell, rewriter] of scanner.rewrites) records.rewrite(cell, rewriter);
  }
  return end;
}

export function jsonlReader(feed: Feed, format: TextFormat): FileReader {
  const layout = jsonlLayout(feed);
  const scanner = new LineScanner(layout.shape);
  return textReader(format, (_, state = { line: 1 }) => ({
    state,
    layout,
    take(text, records) {
      for (let start = 0; start < text.length;)
        start = nextLineStart(text, takeLine(scanner, text, start, state.line++, records));
      return text.length;
    },
  }));
}
