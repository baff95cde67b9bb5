// A reporter for node --test, which tells Pawl of each event in a line of JSON.

/**
 * @typedef {object} Data
 * @property {string} [name]
 * @property {number} [nesting]
 * @property {string} [file]
 * @property {string} [message]
 * @property {boolean | string} [skip]
 * @property {boolean | string} [todo]
 * @property {{type?: string, error?: Error & {failureType?: string}}} [details]
 */

/**
 * @param {AsyncIterable<{type: string, data: Data}>} events
 * @returns {AsyncGenerator<string>}
 */
export default async function* report(events) {
  for await (const { type, data } of events) {
    if (!["test:start", "test:pass", "test:fail", "test:stderr"].includes(type)) continue;
    const error = data.details?.error;
    const cause = error?.cause instanceof Error ? error.cause : error;
    yield JSON.stringify({
      type,
      name: data.name,
      nesting: data.nesting,
      file: data.file?.replace(/^file:\/\//, ""),
      suite: data.details?.type === "suite",
      skipped: Boolean(data.skip || data.todo),
      failure: error?.failureType,
      text: String(data.message ?? cause?.stack ?? cause?.message ?? "").slice(0, 8000),
    }) + "\n";
  }
  yield '{"type":"end"}\n';
}
