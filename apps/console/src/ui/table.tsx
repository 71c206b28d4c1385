import type { ComponentChildren } from "preact";
import { linkHere } from "../data/place.ts";

export interface Column<T> {
  title: string;
  cell(row: T): ComponentChildren;
  /** `name` holds the row's own link, and `prose` takes the width that is left. */
  kind?: "name" | "number" | "prose";
}

interface TableProps<T> {
  columns: Column<T>[];
  rows: T[];
  keyOf(row: T): string | number | undefined;
  /** Shown in place of a table with no rows. */
  empty?: ComponentChildren;
}

export function Table<T>({ columns, rows, keyOf, empty }: TableProps<T>) {
  if (rows.length === 0) return empty;
  return (
    <div class="table">
      <table>
        <thead>
          <tr>
            {columns.map(({ title, kind }) => (
              <th key={title} class={kind} scope="col">
                {title}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr key={keyOf(row)}>
              {columns.map(({ title, kind, cell }) => (
                <td key={title} class={kind}>
                  {cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

/** `name` is the query parameter that holds the page's token. */
export function Pager({ page, next, name = "page" }: { page?: string; next?: string; name?: string }) {
  if (!page && !next) return null;
  return (
    <nav class="pager" aria-label="Pages">
      {page && (
        <a class="button" href={linkHere({ [name]: undefined })}>
          First page
        </a>
      )}
      {next && (
        <a class="button" href={linkHere({ [name]: next })}>
          Next page
        </a>
      )}
    </nav>
  );
}
