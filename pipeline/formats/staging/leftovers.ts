import type { DuckDBConnection } from '@duckdb/node-api';
import { identifier } from '../../sql';
import { type BadRow, FILE, type Piece, ROW, type RowCheck } from '../piece';
import type { Tally } from '../tally';
import { FAULT, FILTERED, type PartialReading, type RowPlan } from './row-plan';

export interface Fault extends BadRow {
  readonly tally: Tally;
}

export interface LeftoverColumns {
  /** SQL for a bad row's text, if its piece cannot give it. */
  readonly raw: string | undefined;
  readonly totalled: string | undefined;
}

/** The rows of a chunk that do not load, in a table that lasts as long as the connection. */
export class Leftovers {
  private constructor(
    private readonly connection: DuckDBConnection,
    private readonly plan: RowPlan,
  ) {}

  static async collect(
    connection: DuckDBConnection,
    plan: RowPlan,
    planned: string,
    { raw = "''", totalled }: LeftoverColumns,
  ): Promise<Leftovers> {
    const evidence = plan.checks.map((check, index) => `WHEN ${index} THEN CAST(${check.evidence} AS VARCHAR)`);
    const unread = plan.unread.map(({ isUnread }, index) => `CASE WHEN ${isUnread} THEN '${index}' END`);
    await connection.run(`CREATE OR REPLACE TEMP TABLE leftovers AS
      SELECT ${FILE}, ${ROW}, ${FAULT},
        CASE ${FAULT} WHEN ${FILTERED} THEN '' ${evidence.join(' ')} END AS _evidence,
        CASE WHEN ${FAULT} <> ${FILTERED} THEN ${raw} END AS _raw,
        concat_ws(',', ${[...unread, 'NULL'].join(', ')}) AS _unread
        ${totalled === undefined ? '' : `, ${identifier(totalled)}`}
      FROM (${planned}) WHERE ${FAULT} IS NOT NULL`);
    return new Leftovers(connection, plan);
  }

  /** The columns in which a cell may only have been spelled unusually. */
  async unread(): Promise<PartialReading[]> {
    const rows = await this.rows(
      "SELECT DISTINCT unnest(string_split(_unread, ',')) FROM leftovers WHERE _unread <> ''",
    );
    return rows.map(([index]) => this.plan.unread[Number(index)] as PartialReading);
  }

  /** By the index of their file. */
  async counts(): Promise<Map<number, { readonly all: number; readonly filtered: number }>> {
    const rows = await this.rows(
      `SELECT ${FILE}, count(*), count_if(${FAULT} = ${FILTERED}) FROM leftovers GROUP BY ALL`,
    );
    return new Map(
      rows.map(([file, all, filtered]) => [Number(file), { all: Number(all), filtered: Number(filtered) }]),
    );
  }

  /** A query for `FILE` and the totalled column. */
  selectTotalled(column: string): string {
    return `SELECT ${FILE}, ${identifier(column)} FROM leftovers`;
  }

  /** The rows that failed a check, in the order of their files and lines. */
  async *faults(pieces: readonly Piece[]): AsyncGenerator<Fault> {
    const byFile = new Map(pieces.map((piece) => [piece.tally.index, piece]));
    const result = await this.connection.stream(
      `SELECT ${FILE}, ${ROW}::DOUBLE, ${FAULT}, _evidence, _raw FROM leftovers WHERE ${FAULT} <> ${FILTERED} ORDER BY 1, 2`,
    );
    for await (const rows of result.yieldRows()) {
      for (const [file, row, fault, evidence, raw] of rows as [number, number, number, string | null, string][]) {
        const piece = byFile.get(file) as Piece;
        const { explain, holdsFile = false } = this.plan.checks[fault] as RowCheck;
        yield { raw, ...piece.locate(row), row, finding: explain(evidence ?? ''), tally: piece.tally, holdsFile };
      }
    }
  }

  private async rows(query: string): Promise<unknown[][]> {
    return (await this.connection.runAndReadAll(query)).getRows();
  }
}
