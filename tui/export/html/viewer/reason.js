// The panel that says why the step happened, what it changed, and what is selected.
import { remarks, tablesAndNotes } from "./details.js";
import { andMore, byId, classes, fill, html, shorten } from "./elements.js";
import { CHANGE_SIGNS } from "./listing.js";
import { questionParts, quizParts } from "./quiz.js";
import { snapshot, trace, viewer } from "./viewer.js";
import { whyLine, whyRegister } from "./why.js";
import { code, paragraphs, prose, registerFacts, registerName, stepLink, textOf } from "./words.js";

const MOST_CHANGES_LISTED = 12;
const MOST_REGISTERS_DESCRIBED = 4;
const LONGEST_INTERVAL = 400;

/** @param {string} title @param {Child[]} children */
function section(title, children) {
    return children.some(Boolean) && html("section", "", html("h3", "", title), children);
}

function introduction() {
    const { heading } = trace;
    const bookmarks = trace.page.bookmarks.flatMap(({ step }) => [" ", stepLink(step)]);
    const [title, ...rest] = trace.page.introduction.split("\n");
    return [
        title && html("h2", "", prose(title)),
        ...paragraphs(rest.join("\n")),
        bookmarks.length > 0 && html("p", { id: "bookmarked" }, "Bookmarks and notes:", bookmarks),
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

/** @param {number[]} steps */
function causes(steps) {
    const links = steps.flatMap((cause) => [" ", stepLink(cause)]);
    return links.length > 0 && html("p", { id: "causes", class: "facts" }, "Follows from", links);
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

/** What a page of a range leaves out. */
function omissions() {
    const { first, last, heading } = trace;
    if (!first && last === heading.last_step) return false;
    const steps = trace.page.bookmarks_left_out;
    return html(
        "p",
        { id: "omissions", class: "warning" },
        `This page holds only steps ${first} to ${last} of ${heading.last_step}.`,
        steps.length === 1 && ` It leaves out the bookmark or note at step ${steps[0]}.`,
        steps.length > 1 && ` It leaves out the bookmarks or notes at steps ${steps.join(", ")}.`,
    );
}

function bookmarkNote() {
    const bookmark = trace.page.bookmarks.find(({ step }) => step === viewer.step);
    if (!bookmark) return false;
    const title = bookmark.name || (bookmark.note ? "Note" : "Bookmark");
    return html("blockquote", "bookmark", html("b", "", title), html("p", "", bookmark.note));
}

export function drawReason() {
    const { step, question } = viewer;
    const pane = byId("reason");
    const shown = `${step}${question ? "?" : ""}`;
    if (pane.dataset.shown !== shown) pane.scrollTop = 0;
    pane.dataset.shown = shown;
    if (question) {
        fill(byId("reason-title"), html("b", "", "Quiz"));
        fill(pane, questionParts(question));
        return;
    }
    const reason = trace.step(step);
    const title = step ? (reason.rule === "observed" ? "Observed" : "Why") : "About";
    fill(
        byId("reason-title"),
        html("b", "", title),
        // They are the step's, and would seem to head the answer that has been asked for.
        step > 0 &&
            !viewer.asked && [html("span", "tag", reason.kind), html("span", "facts", reason.rule)],
    );
    // Their intervals would give away the answer while liveness is being solved.
    const solving = trace.unsolved(step);
    const subjects = reason.registers.filter(
        (id) => !solving && trace.isVirtual(id) && id !== viewer.selected?.register,
    );
    const selected = section("Selected", [...selection(), ...whyRegister()]);
    const line = section("This line", whyLine());
    fill(
        pane,
        step === trace.first && omissions(),
        step === 0 && introduction(),
        quizParts(),
        html(
            "p",
            {
                id: "sentence",
                class: classes(
                    ["failure", "fault"].includes(reason.kind) && "failure",
                    !step && "facts",
                ),
            },
            prose(reason.text),
        ),
        causes(reason.causes),
        remarks(reason.details),
        bookmarkNote(),
        selected,
        tablesAndNotes(reason.details),
        section("What changed", [...changedLines(), ...changedLocations(), ...changedIntervals()]),
        section(
            "Registers",
            subjects.slice(0, MOST_REGISTERS_DESCRIBED).map((id) => describeRegister(id)),
        ),
        line,
    );
    const answer = viewer.answerDue && (viewer.answerDue === "line" ? line : selected);
    if (answer)
        pane.scrollTop += answer.getBoundingClientRect().top - pane.getBoundingClientRect().top;
    viewer.answerDue = undefined;
}
