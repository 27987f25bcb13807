import { usePlace } from '../state/place';
import { Pager } from './pager';
import { type Column, Table } from './table';

const pageSize = 25;

interface Props<Row> {
  columns: Column<Row>[];
  rows: Row[];
  rowKey: (row: Row) => string;
  empty: string;
  /** The URL's parameter for where the page starts. */
  parameter: string;
  minWidth: string;
}

/** A table for a list that the server sends whole. */
export function PagedTable<Row>({ rows, parameter, ...table }: Props<Row>) {
  const offset = usePlace().offset(parameter);
  return (
    <>
      <Table rows={rows.slice(offset, offset + pageSize)} {...table} />
      <Pager total={rows.length} size={pageSize} parameter={parameter} />
    </>
  );
}
