import { CellTables } from '../../pipeline/formats/cells/cell-tables';

/** Node's exit after an uncaught error would wait for ever for a DuckDB thread that has asked this one for cells. */
export function neverHangOnCrash(): void {
  process.on('uncaughtExceptionMonitor', (error) => {
    if (CellTables.onLoan === 0) return;
    console.error(error);
    process.kill(process.pid, 'SIGKILL');
  });
}
