import type { TypedColumn } from '../../config/column-types';
import type { PartitionField } from '../../config/partitioning';
import type { Merge } from './merge';

export interface TableDefinition {
  readonly name: string;
  readonly columns: readonly TypedColumn[];
  readonly partitionBy: readonly PartitionField[];
}

/** Only what the engines spell differently. What each query and MERGE does is written once, for both. */
export interface Dialect {
  merge(merge: Merge): string;
  /** The most that a MERGE may have of columns times one more than its clauses. */
  readonly mostMergeCells: number;
  /** A MERGE passes over data files only if it is told the range of its keys. */
  readonly needsKeyRange: boolean;
  createTable(table: TableDefinition, location: string): string;
  addColumns(table: string, columns: readonly TypedColumn[]): string[];
  widenColumn(table: string, column: TypedColumn): string;
  /** Compaction and the expiry of old snapshots, in the order to run them. */
  maintenance(table: string): string[];
  /** A query for those of `rows` whose key another row has too. It may give a few more. */
  withRepeatedKey(rows: string, key: readonly string[]): string;
  timestampFromMicros(micros: string): string;
  /** A short text that stands for the given text, so that no value from a file has to go into a statement. */
  digest(text: string): string;
}
