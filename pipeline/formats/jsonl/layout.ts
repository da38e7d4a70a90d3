import type { Feed, FeedColumn } from '../../../config/feed';
import { NO_CELL } from '../cells/cell-rows';
import { echoedColumns, fileColumns, namesOf } from '../column-matching';
import { listed } from '../finding';
import { cellAt, type RowCheck } from '../piece';
import type { TextLayout } from '../text/records';
import { Members } from './members';

/** Which cell each of a line's values goes to. */
export interface LineShape {
  readonly members: Members;
  readonly cellCount: number;
  /** For the undeclared fields, if they are kept. */
  readonly extraCell: number;
  readonly holdsForNew: boolean;
}

type Path = readonly [string, ...string[]];

/** `a.b[0]` may be a field of that very name, or a path. */
function pathsOf(name: string): Path[] {
  const [first = name, ...rest] = name.replace(/^\$\./, '').match(/[^.[\]]+/g) ?? [];
  return first === name ? [[name]] : [[name], [first, ...rest]];
}

interface Field {
  readonly column: FeedColumn;
  readonly paths: readonly Path[];
}

function fieldsOf(feed: Feed): Field[] {
  const declared = fileColumns(feed).map((column) => ({ column, paths: namesOf(column).flatMap(pathsOf) }));
  const echoed = echoedColumns(feed)
    .filter(({ name }) => !declared.some(({ paths }) => paths.some(([first]) => first === name)))
    .map((column): Field => ({ column, paths: [[column.name]] }));
  return [...declared, ...echoed];
}

const aliasConflict = (column: FeedColumn, values: readonly string[]): RowCheck => ({
  failsIf: `list_unique([${values.join(', ')}]) > 1`,
  evidence: 'NULL',
  explain: () => ({
    column: column.name,
    code: 'repeated-field',
    cause: `the fields ${listed(namesOf(column))} mean the same column, but differ`,
    fix: 'Give only one of them',
  }),
});

export function jsonlLayout(feed: Feed): TextLayout & { readonly shape: LineShape } {
  const members = new Members();
  let cellCount = 0;
  const cellFor = ([first, ...rest]: Path, { type }: FeedColumn): string => {
    const member = rest.reduce((outer, step) => (outer.inner ??= new Members()).declare(step), members.declare(first));
    const form = type === 'json' ? 'jsonCell' : 'textCell';
    if (member[form] === NO_CELL) member[form] = cellCount++;
    return cellAt(member[form]);
  };
  const fields = fieldsOf(feed).map(({ column, paths }) => ({
    column,
    values: [...new Set(paths.map((path) => cellFor(path, column)))],
  }));
  const extraCell = feed.onNewColumns === 'keep' ? cellCount++ : NO_CELL;
  const cells = Array.from({ length: cellCount }, (_, cell) => cell);
  return {
    shape: { members, cellCount, extraCell, holdsForNew: feed.onNewColumns === 'hold' },
    cells: new Map(
      fields.map(({ column, values }) => [
        column.name,
        { sql: values.length > 1 ? `coalesce(${values.join(', ')})` : values.join(), type: 'VARCHAR' },
      ]),
    ),
    extra: extraCell === NO_CELL ? 'NULL' : cellAt(extraCell),
    checks: fields.flatMap(({ column, values }) => (column.aliases ? aliasConflict(column, values) : [])),
    numbers: {},
    textCells: cellCount,
    select: (pieces, tables, work) => tables.lend({ sources: pieces.map(({ content }) => content), cells }, work),
  };
}
