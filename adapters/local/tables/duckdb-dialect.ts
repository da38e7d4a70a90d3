import type { TypedColumn } from '../../../config/column-types';
import { identifier, sqlType } from '../../../pipeline/sql';
import type { Dialect } from '../../../pipeline/tables/dialect';
import { localMergeSql } from './merge-sql';
import { copiedRows, CREATE_STORAGE } from './storage';

const definition = ({ name, type }: TypedColumn): string => `${identifier(name)} ${sqlType(type)}`;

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
  keyStandIns: (columns) => [`hash(${columns.join(', ')})`],
  timestampFromMicros: (micros) => `make_timestamp(${micros})`,
  digest: (text) => `md5(${text})`,
};
