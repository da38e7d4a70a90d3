import type { ColumnType, TypedColumn } from '../../config/column-types';
import type { PartitionField } from '../../config/partitioning';
import { identifier, text } from '../sql';
import type { Dialect } from './dialect';
import { allEqual, column, columnList, type Merge, namesOf } from './merge';

const RESERVED_IN_DDL = new Set(
  `all alter and array as authorization between bigint binary boolean both by cache case cast char column commit conf
  constraint create cross cube current current_date current_timestamp cursor database date dayofweek decimal delete
  describe distinct double drop else end exchange exists extended external extract false fetch float floor following for
  foreign from full function grant group grouping having if import in inner insert int integer intersect interval into
  is join lateral left less like local macro map more none not null numeric of on only or order out outer over
  partialscan partition percent preceding precision preserve primary procedure range reads reduce references regexp
  revoke right rlike rollback rollup row rows select set smallint start table tablesample then time timestamp to
  transform trigger true truncate unbounded union uniquejoin update user using utc_timestamp values varchar views when
  where window with`.split(/\s+/),
);

/** The type's name in Athena's DDL and in the Glue catalog. A `timestamp` there has microseconds. */
export const catalogType = (type: ColumnType): string => (type === 'json' ? 'string' : type);

/** DDL is parsed as Hive's, which quotes with backticks. */
const ddlName = (name: string): string => `\`${name.replaceAll('`', '``')}\``;

const declarations = (columns: readonly TypedColumn[]): string =>
  columns.map(({ name, type }) => `${ddlName(name)} ${catalogType(type)}`).join(', ');

function partition(field: PartitionField): string {
  const column = ddlName(field.column);
  if (field.transform === 'bucket') return `bucket(${field.buckets}, ${column})`;
  return field.transform === 'identity' ? column : `${field.transform}(${column})`;
}

function mergeSql({ table, source, on, deleteIf, updateIf, insertIf }: Merge): string {
  const names = namesOf(table);
  const assignments = names.map((name) => `${identifier(name)} = ${column('s', name)}`);
  const values = names.map((name) => column('s', name));
  return [
    `MERGE INTO ${identifier(table.name)} t USING (${source}) s ON ${on}`,
    deleteIf && `WHEN MATCHED AND ${deleteIf} THEN DELETE`,
    updateIf && `WHEN MATCHED AND ${updateIf} THEN UPDATE SET ${assignments.join(', ')}`,
    insertIf && `WHEN NOT MATCHED AND ${insertIf} THEN INSERT (${columnList(names)}) VALUES (${values.join(', ')})`,
  ]
    .filter(Boolean)
    .join('\n');
}

export const athenaDialect: Dialect = {
  merge: mergeSql,
  // A MERGE is compiled into one Java method. Trino 434 manages 600 cells but not 800, and Athena is said to stop at 965.
  mostMergeCells: 560,
  needsKeyRange: true,
  createTable: ({ name, columns, partitionBy }, location) =>
    [
      `CREATE TABLE IF NOT EXISTS ${ddlName(name)} (${declarations(columns)})`,
      ...(partitionBy.length > 0 ? [`PARTITIONED BY (${partitionBy.map(partition).join(', ')})`] : []),
      `LOCATION ${text(location)}`,
      `TBLPROPERTIES ('table_type' = 'ICEBERG', 'format' = 'parquet', 'write_compression' = 'zstd')`,
    ].join('\n'),

  addColumns: (table, columns) => [`ALTER TABLE ${ddlName(table)} ADD COLUMNS (${declarations(columns)})`],

  widenColumn: (table, column) =>
    `ALTER TABLE ${ddlName(table)} CHANGE COLUMN ${ddlName(column.name)} ${declarations([column])}`,

  maintenance(table) {
    // These two refuse double quotes, and are documented with a bare name.
    const name = RESERVED_IN_DDL.has(table) ? ddlName(table) : table;
    return [`OPTIMIZE ${name} REWRITE DATA USING BIN_PACK`, `VACUUM ${name}`];
  },

  // from_unixtime goes through a double, date_add stops at milliseconds, and a BIGINT of nanoseconds ends in 2262.
  timestampFromMicros: (micros) =>
    `CAST(from_unixtime_nanos(CAST(${micros} AS DECIMAL(19,0)) * 1000) AT TIME ZONE 'UTC' AS TIMESTAMP(6))`,

  withRepeatedKey(rows, key) {
    const repeated = `SELECT ${columnList(key)} FROM (${rows}) s GROUP BY ${columnList(key)} HAVING count(*) > 1`;
    return `SELECT * FROM (${rows}) s WHERE EXISTS (SELECT 1 FROM (${repeated}) r WHERE ${allEqual(key, 'r')})`;
  },

  digest: (value) => `to_hex(md5(to_utf8(${value})))`,
};
