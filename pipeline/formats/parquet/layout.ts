import type { Feed } from '../../../config/feed';
import { readParquet } from '../../sql';
import { fileColumns, jsonObject, matchColumns } from '../column-matching';
import { newColumns, quoted, Refusal } from '../finding';
import { type Cell, cellAt, FILE, type Layout, type Piece, ROW } from '../piece';
import { given } from '../values/expression';
import { isNested, readJson } from '../values/read-value';
import type { ParquetColumn } from './footer';

/** A scratch copy of a file, in which at least these rows can be read. */
export interface ParquetRows {
  readonly file: string;
  /** From 0. Undefined if the copy is whole. */
  readonly range?: { readonly start: number; readonly end: number };
}

export interface ParquetLayout extends Layout<ParquetRows> {
  query(pieces: readonly Piece<ParquetRows>[]): string;
}

/** A value that JSON cannot hold, such as NaN, becomes a string. */
function asJson(index: number): string {
  const json = `CAST(to_json(${cellAt(index)}) AS VARCHAR)`;
  return given('_j', json, (value) => `coalesce(${readJson(value)}, CAST(to_json(${value}) AS VARCHAR))`);
}

function cellOf(feed: Feed, name: string, index: number, source: ParquetColumn): Cell {
  const type = feed.columns.find((column) => column.name === name)?.type;
  const refuse = (what: string, fix: string): never => {
    throw new Refusal({ column: name, code: 'wrong-column-type', cause: `${quoted(source.name)} ${what}`, fix });
  };
  if (source.isTooPrecise)
    refuse('holds decimals of more than 38 digits', 'Write them as strings, or with fewer digits');
  if (isNested(source.type) && type !== 'json')
    refuse(`holds nested values, not ${type}`, 'Declare the column as json');
  // Spark and Hive, which write INT96, write it in UTC.
  return { sql: cellAt(index), type: source.type, ...(source.isInt96 && { timeZone: 'UTC' }) };
}

/** `width` is the number of the file's columns, which are renamed, as theirs may be any names. */
function selectRows(pieces: readonly Piece<ParquetRows>[], width: number): string {
  const names = Array.from({ length: width }, (_, index) => cellAt(index));
  // A piece with a range never shares its query.
  const range = pieces[0]?.content.range;
  return `SELECT [${pieces.map(({ tally }) => tally.index).join(', ')}][file_index::BIGINT + 1] AS ${FILE},
      file_row_number + 1 AS ${ROW}, *
    FROM ${readParquet(pieces.map(({ content }) => content.file))} AS source(${names.join(', ')})
    ${range ? `WHERE file_row_number >= ${range.start} AND file_row_number < ${range.end}` : ''}`;
}

export function parquetLayout(feed: Feed, columns: readonly ParquetColumn[]): ParquetLayout {
  const headers = columns.map(({ name }) => name);
  const { indexes, undeclared } = matchColumns(feed, fileColumns(feed), headers);
  const [unnamed] = undeclared;
  if (feed.onNewColumns === 'hold' && unnamed) throw new Refusal(newColumns(`column ${unnamed.index + 1}`));
  const query: ParquetLayout['query'] = (pieces) => selectRows(pieces, columns.length);
  return {
    cells: new Map(
      [...indexes].map(([name, index]) => [name, cellOf(feed, name, index, columns[index] as ParquetColumn)]),
    ),
    extra: jsonObject(undeclared.map(({ name, index }) => [name, asJson(index)])),
    raw: jsonObject(headers.map((name, index) => [name, `coalesce(${asJson(index)}, 'null')`])),
    checks: [],
    numbers: {},
    query,
    select: (pieces, _, work) => work(query(pieces)),
  };
}
