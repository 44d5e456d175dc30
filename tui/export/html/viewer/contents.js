// What the exporter has put in the page; see contents.h. A value is parsed when it is first wanted.
import { byId } from "./elements.js";

export class Contents {
    /** @param {string[]} lines each a key, a space and JSON */
    constructor(lines) {
        this.lines = new Map(lines.map((line) => [line.slice(0, line.indexOf(" ")), line]));
        /** @type {Map<string, unknown>} */
        this.parsed = new Map();
    }

    /** @param {string} key */
    has(key) {
        return this.lines.has(key);
    }

    /** @param {string} key @returns {any} undefined if the page has no such key */
    find(key) {
        const line = this.lines.get(key);
        if (line && !this.parsed.has(key)) this.parsed.set(key, JSON.parse(line.slice(key.length)));
        return this.parsed.get(key);
    }

    /** A table's rows, which know its name. @param {string} table @returns {any[]} */
    rows(table) {
        /** @type {[string[], ...unknown[][]]} */
        const [columns, ...rows] = this.find(table);
        this.parsed.delete(table);
        return rows.map((values) => {
            /** @type {Record<string, unknown>} */
            const row = { table };
            columns.forEach((column, index) => (row[column] = values[index]));
            return row;
        });
    }
}

export async function unpackContents() {
    const binary = atob(byId("contents").textContent ?? "");
    byId("contents").remove();
    const bytes = new Uint8Array(binary.length);
    for (let at = 0; at < bytes.length; at++) bytes[at] = binary.charCodeAt(at);
    const stream = new Response(bytes).body?.pipeThrough(new DecompressionStream("deflate"));
    return new Contents((await new Response(stream).text()).split("\n"));
}
