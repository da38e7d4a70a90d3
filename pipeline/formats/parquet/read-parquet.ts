import { createWriteStream } from 'node:fs';
import { rm, writeFile } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';
import type { Feed } from '../../../config/feed';
import { Refusal } from '../finding';
import { MAX_FOOTER_BYTES, MAX_ROW_GROUP_BYTES, MIB } from '../limits';
import type { Piece } from '../piece';
import type { FileReader, Reading } from '../reading';
import { readAll, type Source } from '../source';
import { damagedParquet, queryParquet, readColumns, readFooter, readRowGroups, type RowGroup } from './footer';
import { parquetLayout, type ParquetLayout, type ParquetRows } from './layout';

/** A larger file is copied to scratch a few row groups at a time. */
const COPIED_AT_ONCE_BYTES = 16 * MIB;
const ROWS_AT_ONCE = 2_000_000;
const MAGIC = Buffer.from('PAR1');
const TAIL_BYTES = 8;

interface ParquetPosition {
  readonly rowGroup: number;
}

interface Shape {
  readonly rows: number;
  readonly layout: ParquetLayout;
}

/** The footer with its length and magic number. */
async function fetchFooter(source: Source): Promise<Buffer> {
  const tail = await readAll(source.read({ start: source.size - TAIL_BYTES }));
  const length = tail.readUInt32LE() + TAIL_BYTES;
  if (!tail.subarray(-MAGIC.length).equals(MAGIC) || length > Math.min(source.size, MAX_FOOTER_BYTES)) {
    throw new Refusal(damagedParquet(`it does not end in a footer of at most ${MAX_FOOTER_BYTES / MIB} MiB`));
  }
  return readAll(source.read({ start: source.size - length }));
}

/** Makes a file of the source's size that takes up only the space of its footer. */
async function writeHollowCopy(file: string, footer: Buffer, size: number): Promise<void> {
  await writeFile(file, MAGIC);
  await pipeline([footer], createWriteStream(file, { flags: 'r+', start: size - footer.length }));
}

/** Reading the few bytes between row groups too lets the caller checksum the file as it passes. */
function withoutGaps(groups: readonly RowGroup[], size: number): RowGroup[] {
  return groups.map(({ rows, start, end }, index) => ({
    rows,
    start: Math.min(start, groups[index - 1]?.end ?? 0),
    end: index === groups.length - 1 ? Math.max(end, size) : end,
  }));
}

/** The row groups from `first` on that are copied together, as one. */
function nextRun(groups: readonly RowGroup[], first: number): RowGroup & { readonly next: number } {
  let run = { rows: 0, start: Infinity, end: 0, next: first };
  for (const { rows, start, end } of groups.slice(first)) {
    const longer = {
      rows: run.rows + rows,
      start: Math.min(run.start, start),
      end: Math.max(run.end, end),
      next: run.next + 1,
    };
    if (run.next > first && (longer.end - longer.start > COPIED_AT_ONCE_BYTES || longer.rows > ROWS_AT_ONCE)) break;
    run = longer;
  }
  if (run.end - run.start <= MAX_ROW_GROUP_BYTES) return run;
  throw new Refusal({
    code: 'row-group-too-large',
    cause: `a row group is larger than the limit of ${MAX_ROW_GROUP_BYTES / MIB} MiB`,
    fix: 'Write the file with smaller row groups',
  });
}

function stage(
  reading: Reading,
  { layout, rows }: Shape,
  content: ParquetRows,
  bytes: number,
  isLast: boolean,
): Promise<void> {
  const piece: Piece<ParquetRows> = {
    tally: reading.tally,
    layout,
    content,
    bytes,
    rows,
    malformed: [],
    isLast,
    locate: (row) => ({ line: row }),
    discard: () => rm(content.file, { force: true }),
    async checkReadable(connection) {
      const everyValue = `SELECT count(*)::DOUBLE AS found, max(hash(COLUMNS(*))) FROM (${layout.query([piece])})`;
      const [result] = await queryParquet<{ found: number }>(connection, everyValue);
      if (result?.found !== rows) throw new Refusal(damagedParquet('its footer has the wrong number of rows'));
    },
  };
  return reading.stage(piece);
}

export function parquetReader(feed: Feed): FileReader {
  const layouts = new Map<string, ParquetLayout>();

  async function readShape({ connection }: Reading, file: string): Promise<Shape> {
    const footer = await readFooter(connection, file);
    const layout = layouts.get(footer.schema) ?? parquetLayout(feed, await readColumns(connection, file, footer));
    layouts.set(footer.schema, layout);
    return { rows: footer.rows, layout };
  }

  async function readWhole(reading: Reading, file: string): Promise<undefined> {
    await writeFile(file, reading.source.read());
    const shape = await readShape(reading, file);
    reading.tally.counts.rowsRead = shape.rows;
    await stage(reading, shape, { file }, reading.source.size, true);
  }

  async function readInRuns(reading: Reading, hollow: string, first: number): Promise<ParquetPosition | undefined> {
    const { source, tally } = reading;
    const footer = await fetchFooter(source);
    await writeHollowCopy(hollow, footer, source.size);
    const { layout } = await readShape(reading, hollow);
    const groups = withoutGaps(await readRowGroups(reading.connection, hollow), source.size);
    for (let rowGroup = first; rowGroup < groups.length && !tally.isRefused;) {
      if (rowGroup > first && reading.isOutOfTime()) return { rowGroup };
      const { rows, start, end, next } = nextRun(groups, rowGroup);
      if (!(start < end && end <= source.size)) throw new Refusal(damagedParquet('a row group lies outside it'));
      const file = reading.newScratchFile();
      await writeHollowCopy(file, footer, source.size);
      await pipeline(source.read({ start, end }), createWriteStream(file, { flags: 'r+', start }));
      const range = { start: tally.counts.rowsRead, end: (tally.counts.rowsRead += rows) };
      await stage(reading, { layout, rows }, { file, range }, end - start, false);
      rowGroup = next;
    }
    return undefined;
  }

  return async (reading, position) => {
    const { size } = reading.source;
    if (size === 0) return undefined;
    const file = reading.newScratchFile();
    if (size <= COPIED_AT_ONCE_BYTES) {
      return readWhole(reading, file).catch(async (error: unknown) => {
        if (error instanceof Refusal) await rm(file);
        throw error;
      });
    }
    const first = (position as ParquetPosition | undefined)?.rowGroup ?? 0;
    return readInRuns(reading, file, first).finally(() => rm(file, { force: true }));
  };
}
