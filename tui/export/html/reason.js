// The panel that says why the step happened, what it changed, and what is selected.
import { andMore, byId, classes, fill, html, shorten } from "./elements.js";
import { CHANGE_SIGNS } from "./listing.js";
import { unsolvedAt } from "./pictures.js";
import { snapshot, trace, viewer } from "./viewer.js";
import { code, prose, registerFacts, registerName, stepLink, textOf } from "./words.js";

const MOST_CHANGES_LISTED = 12;
const MOST_REGISTERS_DESCRIBED = 4;
const LONGEST_INTERVAL = 400;

/** Lines are joined into paragraphs, unless they are indented. @param {string} text */
function paragraphs(text) {
    const blocks = text.split(/\n{2,}|\n(?= )|(?<=^ .*)\n/m).filter((block) => block.trim());
    return blocks.map((block) =>
        html(block.startsWith(" ") ? "pre" : "p", "", prose(block.replaceAll("\n", " "))),
    );
}

/** @param {string} title @param {Child[]} children */
function section(title, children) {
    return children.some(Boolean) && html("section", "", html("h3", "", title), children);
}

function introduction() {
    const { heading } = trace;
    const [title, ...rest] = heading.introduction.split("\n");
    return [
        title && html("h2", "", title),
        ...paragraphs(rest.join("\n")),
        heading.notices && html("p", "warning", heading.notices),
        heading.failure &&
            html(
                "p",
                "warning failure",
                "A pass failed at ",
                stepLink(heading.last_step),
                `: ${heading.failure}`,
            ),
    ];
}

/** The earlier steps that the trace records as having led to this one. */
function causes() {
    const { decisions, step } = snapshot.reason;
    const earlier = new Set(decisions.map((decision) => decision.cause_step));
    const links = [...earlier]
        .filter((cause) => cause && cause !== step)
        .flatMap((cause) => [" ", stepLink(cause)]);
    return links.length > 0 && html("p", { id: "causes", class: "facts" }, "Follows from", links);
}

/** A heading starts a table, and a note ends one. */
function details() {
    /** @type {HTMLElement[]} */
    const parts = [];
    /** @type {HTMLElement | undefined} */
    let table;
    for (const { kind, text } of snapshot.reason.details) {
        if (kind !== "row") table = undefined;
        if (kind === "note") parts.push(html("div", "note", paragraphs(text)));
        if (kind !== "row" && kind !== "heading") continue;
        if (!table) parts.push(html("div", "table", (table = html("table", ""))));
        const cells = text
            .split("\t")
            .map((cell) =>
                kind === "row"
                    ? html("td", cell.includes(" ") ? "words" : "", prose(cell))
                    : html("th", "", cell),
            );
        table.append(html("tr", "", cells));
    }
    return parts;
}

/**
 * @param {"added" | "removed" | "rewritten"} kind
 * @param {Child[]} children
 * @param {number} [position]
 */
function differenceRow(kind, children, position) {
    const attributes = { class: `difference ${kind}`, "data-position": position };
    const sign = html("span", "sign", CHANGE_SIGNS[kind]);
    return html("div", attributes, sign, html("code", "", children));
}

function changedLines() {
    const { positions, lines } = viewer.changes;
    const rows = positions.slice(0, MOST_CHANGES_LISTED).flatMap((position) => {
        const { before, after } = lines.get(position) ?? {};
        // A change of flags shows only in the full text.
        /** @type {(line: Instruction) => string} */
        const text = (line) => (before?.brief === after?.brief ? line.text : textOf(line));
        return [
            before && differenceRow("removed", [text(before)], position),
            after && differenceRow("added", code(after, text(after)), position),
        ];
    });
    return [...rows, andMore(positions.length - MOST_CHANGES_LISTED, "lines")];
}

function changedLocations() {
    /** @type {(row: Virtual | undefined) => number} */
    const place = (row) => row?.assigned || row?.spill_slot || 0;
    const moved = [...viewer.changes.virtuals].filter(
        ([, { before, after }]) => after && place(before) !== place(after),
    );
    const rows = moved
        .slice(0, MOST_CHANGES_LISTED)
        .map(([register, { before, after }]) =>
            differenceRow("rewritten", [
                registerName(register),
                place(after) ? " is now in " : " leaves ",
                registerName(place(after) || place(before)),
            ]),
        );
    return [...rows, andMore(moved.length - MOST_CHANGES_LISTED, "registers")];
}

function changedIntervals() {
    const { changes } = viewer;
    const rows = changes.intervals.flatMap(({ register, before }) => {
        const after = snapshot.printInterval(register);
        /** @type {(kind: "added" | "removed", text: string) => Child} */
        const row = (kind, text) =>
            text &&
            differenceRow(kind, [registerName(register), " ", shorten(text, LONGEST_INTERVAL)]);
        return before === after ? [] : [row("removed", before), row("added", after)];
    });
    return [...rows, andMore(changes.registers.size - changes.intervals.length, "intervals")];
}

/** @param {number} register */
function describeRegister(register) {
    const interval = shorten(snapshot.printInterval(trace.family(register)), LONGEST_INTERVAL);
    return html(
        "div",
        "described",
        html("div", "", registerFacts(register)),
        html("code", "interval", interval),
    );
}

function selection() {
    const { selected } = viewer;
    if (!selected) return [];
    const { register, def } = selected;
    const line = snapshot.lines[def >> 2];
    const steps = viewer.stepsAbout();
    const next = Math.max(
        0,
        steps.filter((step) => step < viewer.step).length - MOST_CHANGES_LISTED / 2,
    );
    const links = steps
        .slice(next, next + MOST_CHANGES_LISTED)
        .flatMap((step) => [" ", stepLink(step, String(step))]);
    return [
        describeRegister(register),
        line &&
            html(
                "p",
                { id: "selected-value", "data-position": def >> 2 },
                `Value ${snapshot.mainRange(register).values.get(def)} is made at `,
                snapshot.printPoint(def),
                def & 3 ? [" by ", html("code", "", code(line))] : ", where paths meet.",
            ),
        links.length > 0 &&
            html(
                "p",
                "facts",
                "Steps about it:",
                next > 0 && " …",
                links,
                next + MOST_CHANGES_LISTED < steps.length && " …",
            ),
    ];
}

function cursorLine() {
    const { cursor } = viewer;
    const line = snapshot.lines[cursor];
    const made = trace.entries[cursor].first_step;
    if (!line || (line.text === line.brief && !made)) return [];
    return [
        html("code", "whole", code(line, line.text)),
        made > 0 && html("p", "facts", `added by ${trace.passOf(made).name} at `, stepLink(made)),
    ];
}

export function drawReason() {
    const { step } = viewer;
    const { reason } = snapshot;
    const title = step ? (trace.heading.observed ? "Observed" : "Why") : "About";
    fill(
        byId("reason-title"),
        html("b", "", title),
        step > 0 && [html("span", "tag", reason.kind), html("span", "facts", reason.rule)],
    );
    // Their intervals would give away the answer while liveness is being solved.
    const { solving } = unsolvedAt(step);
    const subjects = reason.registers.filter(
        (id) => !solving && trace.isVirtual(id) && id !== viewer.selected?.register,
    );
    const bookmark = trace.bookmarks.find((each) => each.step === step);
    const pane = byId("reason");
    if (pane.dataset.shown !== String(step)) pane.scrollTop = 0;
    pane.dataset.shown = String(step);
    fill(
        pane,
        step === 0 && introduction(),
        html(
            "p",
            {
                id: "sentence",
                class: classes(reason.kind === "failure" && "failure", !step && "facts"),
            },
            prose(reason.text),
        ),
        causes(),
        reason.details
            .filter(({ kind }) => kind === "remark")
            .map(({ text }) => html("blockquote", "", paragraphs(text))),
        bookmark &&
            html(
                "blockquote",
                "bookmark",
                html("b", "", bookmark.name || (bookmark.note ? "Note" : "Bookmark")),
                html("p", "", bookmark.note),
            ),
        section("Selected", selection()),
        details(),
        section("What changed", [...changedLines(), ...changedLocations(), ...changedIntervals()]),
        section(
            "Registers",
            subjects.slice(0, MOST_REGISTERS_DESCRIBED).map((id) => describeRegister(id)),
        ),
        section("This line in full", cursorLine()),
    );
}
