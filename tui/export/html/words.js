// Code and prose, with each register coloured and clickable. Colour follows the value, and the
// physical register once there is one.
import { classes, html } from "./elements.js";
import { liveAt } from "./snapshot.js";
import { SLOT } from "./trace.js";
import { snapshot, trace, viewer } from "./viewer.js";

const HUE_COUNT = 8;
// An "a" is the article, unless what follows is a verb or one of these small words.
const SMALL_WORDS =
    "and as at before by can cannot could for from got in into must " +
    "next now on or to until went will with would";
const ARTICLE = new RegExp(
    `^[aA] (?!([a-z]*[a-rtv-z]s|${SMALL_WORDS.replaceAll(" ", "|")})\\b)[\\w\`]`,
);
const WORD = /[%$]?[\w.'\u0080-\uffff]+/g;

/** @param {number} register */
function physicalHue(register) {
    const family = trace.family(register);
    const index = trace.banks.get(trace.registers[family].bank)?.indexOf(family) ?? -1;
    return index < 0 ? "hue-none" : `hue-${index % HUE_COUNT}`;
}

/**
 * The class that colours a value, or by default the register's first.
 * @param {number} register
 * @param {number} def
 */
export function hueOf(register, def = -1) {
    const virtual = snapshot.virtuals.get(register);
    if (trace.registers[register].kind === "physical") return physicalHue(register);
    if (virtual?.assigned) return physicalHue(virtual.assigned);
    if (!trace.isVirtual(register) || virtual?.spill_slot) return "hue-spilled";
    const point = def < 0 ? snapshot.mainRange(register).segments[0]?.def : def;
    if (point === undefined) return "hue-none";
    // A value keeps its def through joins and renumbering. PHI-defs share their label.
    const { id } = trace.entries[point >> 2];
    return `hue-${((point & 3) === SLOT.block ? id + register : id) % HUE_COUNT}`;
}

/** @param {number} register @param {number} def */
export function registerName(register, def = -1) {
    const selected = viewer.isSelected(register, def) && "selected";
    const style = classes("register", hueOf(register, def), selected);
    const attributes = { class: style, "data-register": register, "data-def": def };
    return html("span", attributes, trace.name(register));
}

/**
 * The register that a word names or starts with: %7 in "%7.sub_32bit" and "%7's".
 * @param {string} word
 */
function registerStarting(word) {
    for (let end = word.length; end; end--) {
        const boundary = end === word.length || ".'".includes(word[end]);
        const register = boundary && trace.registerIds.get(word.slice(0, end));
        if (register) return register;
    }
    return 0;
}

/** @param {string} text @param {(register: number, at: number) => Child} mention */
function withMentions(text, mention) {
    /** @type {Child[]} */
    const pieces = [];
    let done = 0;
    for (const { 0: word, index } of text.matchAll(WORD)) {
        const register = registerStarting(word);
        const piece = register && mention(register, index);
        if (!piece) continue;
        pieces.push(text.slice(done, index), piece);
        done = index + trace.name(register).length;
    }
    return [...pieces, text.slice(done)];
}

/**
 * A plain word is a register only if the step is about it, and a bare number never is.
 * @param {string} text
 */
export function prose(text) {
    const { registers } = snapshot.reason;
    return withMentions(text, (register, at) => {
        if (/[a-z]/i.test(text[at]) && !registers.includes(register)) return undefined;
        if (/\d/.test(text[at]) || ARTICLE.test(text.slice(at))) return undefined;
        const value = /^:(\d+)/.exec(text.slice(at + trace.name(register).length));
        const defs = value ? [...snapshot.mainRange(register).values.keys()] : [];
        // A step that changed the interval speaks of values as they were numbered before.
        const current = value && !viewer.changes.registers.has(register);
        return registerName(register, current ? defs[Number(value[1])] : -1);
    });
}

/** @param {Instruction} line */
export function textOf(line) {
    return viewer.fullText ? line.text : line.brief;
}

/**
 * An instruction that exists at this step, each operand in its value's colour.
 * @param {Instruction} line
 * @param {string} text
 */
export function code(line, text = textOf(line)) {
    const position = snapshot.slotHolder(trace.positionOf(line.entry));
    if (trace.entries[position].kind === "label") return [text];
    // Results are printed first, so a written register's first mention is its def.
    const results = [...line.writes];
    return withMentions(text, (register) => {
        const written = results.includes(register);
        if (written) results.splice(results.indexOf(register), 1);
        const point = 4 * position + (written ? SLOT.register : SLOT.block);
        const segment = trace.isVirtual(register)
            ? liveAt(snapshot.mainRange(register), point)
            : undefined;
        return registerName(register, segment?.def);
    });
}

/** @param {Real} real */
export function printReal(real) {
    if (real === "infinite") return "∞";
    return String(Math.abs(real) >= 100 ? Math.round(real) : Number(real.toPrecision(3)));
}

/** @param {Frequency | undefined} row */
export function printLoop(row) {
    if (!row?.loop_depth) return "";
    const depth = row.loop_depth > 1 ? `${row.loop_depth} deep ` : "";
    return `loop ${depth}×${printReal(row.frequency)}`;
}

/**
 * A link, unless the page does not hold that step.
 * @param {number} step
 * @param {string} text
 */
export function stepLink(step, text = `step ${step}`) {
    if (step < trace.first || step > trace.last) return text;
    return html("a", { href: `#step=${step}`, "data-step": step }, text);
}

/** A register's name, class, place and weight. @param {number} register */
export function registerFacts(register) {
    const virtual = snapshot.virtuals.get(register);
    const name = registerName(register);
    if (!virtual) return [name];
    /** @type {(relation: string, other: number) => Child[]} */
    const related = (relation, other) => (other ? [` · ${relation} `, registerName(other)] : []);
    const facts = html(
        "span",
        "facts",
        ` ${trace.classes[virtual.class]?.name || "no class"}`,
        related("in", virtual.assigned),
        related("spilled to", virtual.spill_slot),
        related("from", virtual.parent),
        related("merged into", virtual.merged_into),
        virtual.weight !== 0 && ` · weight ${printReal(virtual.weight)}`,
        virtual.worklist && ` · ${virtual.worklist}`,
    );
    return [name, facts];
}
