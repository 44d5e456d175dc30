// What stands under a step's sentence: a teacher's remarks, and the pass's tables and notes.
import { html } from "./elements.js";
import { paragraphs, plainWords, prose } from "./words.js";

/** @param {Detail[]} details */
export function remarks(details) {
    return details
        .filter(({ kind, text }) => kind === "remark" && text.trim())
        .map(({ text }) => html("blockquote", "", paragraphs(text)));
}

/** A heading starts a table, and a note ends one. @param {Detail[]} details */
export function tablesAndNotes(details) {
    /** @type {HTMLElement[]} */
    const parts = [];
    /** @type {HTMLElement | undefined} */
    let table;
    for (const { kind, text } of details) {
        if (kind !== "row") table = undefined;
        if (kind === "note") parts.push(html("div", "note", paragraphs(text)));
        if (kind !== "row" && kind !== "heading") continue;
        if (!table) parts.push(html("div", "table", (table = html("table", ""))));
        const cells = text
            .split("\t")
            .map((cell) =>
                html(
                    kind === "row" ? "td" : "th",
                    plainWords(cell).includes(" ") ? "words" : "",
                    prose(cell),
                ),
            );
        table.append(html("tr", "", cells));
    }
    return parts;
}
