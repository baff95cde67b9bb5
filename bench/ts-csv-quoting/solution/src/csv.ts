export class CsvError extends Error {
  constructor(
    readonly row: number,
    problem: string,
  ) {
    super(`row ${row}: ${problem}`);
  }
}

function quote(field: string): string {
  return /[",\r\n]/.test(field) ? `"${field.replaceAll('"', '""')}"` : field;
}

/** Writes rows, each ended by CRLF. */
export function stringify(rows: readonly (readonly string[])[]): string {
  return rows
    .map((fields, index) => {
      if (fields.length === 0) throw new CsvError(index + 1, "no fields");
      return fields.map(quote).join(",") + "\r\n";
    })
    .join("");
}

/** Reads rows, which need not have the same length. */
export function parse(text: string): string[][] {
  const field = /(?:"((?:[^"]|"")*)"|([^",\n]*?))(,|\r?\n|$)/y;
  const rows: string[][] = [];
  let row: string[] = [];
  while (field.lastIndex < text.length || row.length > 0) {
    const match = field.exec(text);
    if (!match) throw new CsvError(rows.length + 1, "misplaced quote");
    row.push(match[1]?.replaceAll('""', '"') ?? match[2] ?? "");
    if (match[3] !== ",") {
      rows.push(row);
      row = [];
    }
  }
  return rows;
}
