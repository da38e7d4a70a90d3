import type { TypedColumn } from '../../../config/column-types';
import { identifier, sqlType } from '../../../pipeline/sql';
import type { Dialect } from '../../../pipeline/tables/dialect';
import { columnList } from '../../../pipeline/tables/merge';
import { localMergeSql } from './merge-sql';
import { copiedRows, CREATE_STORAGE } from './storage';

const definition = ({ name, type }: TypedColumn): string => `${identifier(name)} ${sqlType(type)}`;

/** Sorting short hashes takes half the time of grouping keys. SQL does not promise to keep that order, so it is checked. */
function withRepeatedKey(rows: string, key: readonly string[]): string {
  const hash = `(hash(${columnList(key)}) >> 32)::UINTEGER`;
  const sorted = `SELECT _hash, lag(_hash) OVER () AS _before FROM (SELECT ${hash} AS _hash FROM (${rows}) ORDER BY 1)`;
  const isRepeat = "CASE WHEN _hash < _before THEN error('The keys are not sorted.') ELSE _hash = _before END";
  return `FROM (${rows}) WHERE ${hash} IN (SELECT _hash FROM (${sorted}) WHERE ${isRepeat})`;
}

/** Local tables have no partitions and no snapshots, and each write does the little upkeep that they need. */
export const duckDbDialect: Dialect = {
  merge: localMergeSql,
  mostMergeCells: Infinity,
  needsKeyRange: false,
  createTable: ({ name, columns }) =>
    `${CREATE_STORAGE}; CREATE TABLE IF NOT EXISTS ${copiedRows(name)} (${columns.map(definition).join(', ')})`,
  addColumns: (table, columns) =>
    columns.map((column) => `ALTER TABLE ${copiedRows(table)} ADD COLUMN IF NOT EXISTS ${definition(column)}`),
  widenColumn: (table, { name, type }) =>
    `ALTER TABLE ${copiedRows(table)} ALTER COLUMN ${identifier(name)} TYPE ${sqlType(type)}`,
  maintenance: () => [],
  withRepeatedKey,
  timestampFromMicros: (micros) => `make_timestamp(${micros})`,
  digest: (text) => `md5(${text})`,
};
