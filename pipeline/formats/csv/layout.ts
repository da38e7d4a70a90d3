import type { Feed, FeedColumn } from '../../../config/feed';
import type { CsvFormat } from '../../../config/format';
import { text } from '../../sql';
import { jsonObject, matchColumns } from '../column-matching';
import { newColumns, quoted } from '../finding';
import { cellAt, type RowCheck } from '../piece';
import type { TextLayout } from '../text/records';
import { REPEATED_HEADER } from './findings';
import type { Dialect } from './scanner';

const COMPARED_HEADERS = 20;

function repeatedHeader(headers: readonly string[]): RowCheck[] {
  // In a file of one column, a value may well equal the header. SQL cannot spell a zero byte.
  if (headers.filter((header) => header !== '').length < 2 || headers.join('').includes('\0')) return [];
  // The first cell is left out if it can be, as it would carry the byte order mark of a joined file.
  const compared = headers.map((header, index) => `${cellAt(index)} = ${text(header)}`).slice(1, COMPARED_HEADERS);
  const first = `contains(${cellAt(0)}, ${text(headers[0] ?? '')})`;
  return [
    { failsIf: [...compared, first].join(' AND '), evidence: 'NULL', explain: () => REPEATED_HEADER, holdsFile: true },
  ];
}

/** A column without a header is no news while it is empty. */
const unnamedColumn = (index: number): RowCheck => ({
  failsIf: `${cellAt(index)} <> '' AND trim(${cellAt(index)}) <> ''`,
  evidence: cellAt(index),
  explain: (value) => newColumns(`column ${index + 1}, which holds ${quoted(value)}`),
  holdsFile: true,
});

export function csvLayout(
  feed: Feed,
  format: CsvFormat,
  columns: readonly FeedColumn[],
  { dialect, headers }: { readonly dialect: Dialect; readonly headers: readonly string[] },
): TextLayout {
  const { indexes, undeclared } = matchColumns(feed, columns, headers);
  const asJson = (index: number): string =>
    `to_json(${headers[index] ? cellAt(index) : `nullif(${cellAt(index)}, '')`})`;
  const declared = new Set(indexes.values());
  const cells = [...headers.keys()].filter(
    (index) => declared.has(index) || index < COMPARED_HEADERS || feed.onNewColumns !== 'ignore',
  );
  return {
    cells: new Map([...indexes].map(([name, index]) => [name, { sql: cellAt(index), type: 'VARCHAR' }])),
    extra: jsonObject(undeclared.map(({ name, index }) => [name, asJson(index)])),
    checks: [
      ...repeatedHeader(headers),
      ...(feed.onNewColumns === 'hold' ? undeclared.map(({ index }) => unnamedColumn(index)) : []),
    ],
    textCells: cells.length,
    numbers: { decimalSeparator: format.decimalSeparator, delimiter: dialect.delimiter.charAt(0) },
    select: (pieces, tables, work) => tables.lend({ sources: pieces.map(({ content }) => content), cells }, work),
  };
}
