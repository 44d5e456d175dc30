// The answer to `why`, for the selected register or the cursor's line.
import { tablesAndNotes } from "./details.js";
import { html } from "./elements.js";
import { sourceHeading, sourceLine, sourceNames } from "./source.js";
import { snapshot, trace, viewer } from "./viewer.js";
import { code, prose, stepLink } from "./words.js";

const DEEPEST_INDENT = 4;

/** @param {number} step @returns {Quotation | undefined} */
function quotation(step) {
    return step ? (trace.contents.find(`quotation-${step}`) ?? trace.step(step)) : undefined;
}

/** @param {number} position */
function callCrossed(position) {
    const [source, line] = [sourceLine(position), snapshot.lines[position]];
    const place = source
        ? `${source.place}  ${source.text}`
        : line && `${snapshot.number(position)}  ${line.brief}`;
    return place && html("p", "said", `Derived: it is live across the call at ${place}`);
}

/** @param {ChainLink} link @param {number} index @param {ChainLink[]} links */
function chainLink({ step, depth, position, claim, calls = [] }, index, links) {
    const quoted = quotation(step);
    const lead = stepLink(step);
    if (lead instanceof HTMLElement && position !== undefined)
        lead.dataset.position = String(position);
    return html(
        "li",
        { style: `--depth: ${Math.min(depth, DEEPEST_INDENT)}` },
        html("p", "facts", lead, ` ${trace.passOf(step).name}`, quoted && ` · ${quoted.kind}`),
        claim && html("p", "said claim", prose(claim)),
        quoted && links[index - 1]?.step !== step && html("p", "said", prose(quoted.text)),
        calls.map(callCrossed),
    );
}

/** @param {Chain} chain */
function chainParts({ title, outcome, links, remark, evidence }) {
    /** @type {ChainLink[]} */
    const found = links.map((number) => trace.contents.find(`link-${number}`));
    return [
        title && html("p", "said claim", prose(title)),
        outcome && html("p", "said", prose(outcome)),
        html("ol", "chain", found.map(chainLink)),
        remark && html("p", "said facts", remark),
        evidence > 0 &&
            html(
                "div",
                "evidence",
                html("p", "facts", "What stood in the way at ", stepLink(evidence), ":"),
                tablesAndNotes(quotation(evidence)?.obstacles ?? []),
            ),
    ];
}

/**
 * A chain tells of later steps too, so it waits to be asked for.
 * @param {"line" | "register"} about
 * @param {number} number
 * @returns {Child[]}
 */
function onceAsked(about, number) {
    /** @type {Chain | undefined} */
    const chain = trace.contents.find(`why-${about}-${number}`);
    if (!chain) return [];
    if (viewer.asked) return chainParts(chain);
    return [html("button", { class: "ask", "data-ask": about }, "Why?")];
}

export function whyRegister() {
    return viewer.selected ? onceAsked("register", viewer.selected.register) : [];
}

export function whyLine() {
    const { cursor } = viewer;
    const line = snapshot.lines[cursor];
    if (!line) return [];
    const names = sourceNames(cursor);
    return [
        sourceHeading(cursor),
        html("code", "whole", code(line, line.text)),
        names && html("p", "names", prose(names)),
        ...onceAsked("line", cursor),
    ];
}
