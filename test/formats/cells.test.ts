import { convert, feedOf } from './convert';

describe('scanned cells', () => {
  const valueAt = (row: number, cell: number) =>
    `${row}"東京abcdefghijklmnopqrstuvwxyz`.slice(0, (row * 7 + cell) % 23);

  it('reach their rows whole, whatever their length and however files fall across batches', async () => {
    const sizes = [1, 2047, 1, 2049, 5, 4096, 0, 3];
    const tables = sizes.map((size) =>
      Array.from({ length: size }, (_, row) => [`${row}`, valueAt(row, 0), valueAt(row, 1)].slice(0, 1 + (row % 3))),
    );
    const spell = (cell: string) => (cell.includes('"') ? `"${cell.replaceAll('"', '""')}"` : cell);
    const files = tables.map((rows) => ['id,a,b', ...rows.map((row) => row.map(spell).join())].join('\r\n'));
    const feed = feedOf(['id', 'a', 'b'], { format: { type: 'csv', shortRows: 'fill' } });
    const { rows, origins } = await convert(feed, files);
    expect(rows).toEqual(tables.flat().map(([id, a = '', b = '']) => [id, a, b]));
    expect(origins).toEqual(tables.flatMap((table, file) => table.map((_, row) => `file${file + 1}:${row + 1}`)));
  });

  it('give a bad value its own line and text, among blank and malformed rows', async () => {
    const lines = Array.from({ length: 5000 }, (_, row) => [`${row},"a""b"`, '', `x${row},"a""b"`, '1,2,3'][row % 4]!);
    const feed = feedOf(['id int', 'name'], { onBadRows: 'skip' });
    const { rejects } = await convert(feed, ['id,name', ...lines].join('\n'));
    expect(rejects.map(({ line, raw }) => [line, raw])).toEqual(
      lines.flatMap((raw, row) => (row % 4 < 2 ? [] : [[row + 2, raw]])),
    );
  });
});
