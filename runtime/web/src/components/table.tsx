import type { ComponentChildren } from 'preact';
import { useLayoutEffect } from 'preact/hooks';
import { usePlace } from '../state/place';

export interface Column<Row> {
  title: string;
  cell: (row: Row) => ComponentChildren;
  /** Fixed widths keep the columns still while the rows change. Those without one share the rest. */
  width?: string;
  kind?: 'number' | 'prose';
  /** The URL's `sort` after a first click; a leading `-` is descending. */
  sort?: string;
}

const reversed = (sort: string) => (sort.startsWith('-') ? sort.slice(1) : `-${sort}`);

function Head<Row>({ column, order }: { column: Column<Row>; order: string }) {
  const place = usePlace();
  const { title, sort, kind, width } = column;
  const active = sort === order || sort === reversed(order);
  const direction = order.startsWith('-') ? 'descending' : 'ascending';
  return (
    <th scope="col" class={kind} style={{ width }} aria-sort={active ? direction : undefined}>
      {sort ? (
        <button onClick={() => place.update({ sort: active ? reversed(order) : sort, offset: undefined })}>
          {title}
        </button>
      ) : (
        title
      )}
    </th>
  );
}

/** An element loses the focus when its row is moved; this gives it back. */
function useKeptFocus(): void {
  const focused = document.activeElement;
  useLayoutEffect(() => {
    if (document.activeElement === document.body && focused instanceof HTMLElement)
      focused.focus({ preventScroll: true });
  });
}

interface Props<Row> {
  columns: Column<Row>[];
  rows: Row[];
  rowKey: (row: Row) => string | number;
  empty: string;
  order?: string;
  /** In a narrower window, the table scrolls sideways. */
  minWidth?: string;
}

export function Table<Row>({ columns, rows, rowKey, empty, order = '', minWidth }: Props<Row>) {
  useKeptFocus();
  if (rows.length === 0) return <p class="empty">{empty}</p>;
  return (
    <div class="table">
      <table style={{ minWidth }}>
        <thead>
          <tr>
            {columns.map((column) => (
              <Head key={column.title} column={column} order={order} />
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr key={rowKey(row)}>
              {columns.map(({ title, kind, cell }) => {
                const content = cell(row);
                return (
                  <td key={title} class={kind} title={typeof content === 'string' && !kind ? content : undefined}>
                    {content}
                  </td>
                );
              })}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
