// Code and prose, with each register coloured and clickable. Colour follows the value until
// allocation begins, and then the physical register.
import { classes, html } from "./elements.js";
import { liveAt } from "./snapshot.js";
import { SLOT } from "./trace.js";
import { snapshot, trace, viewer } from "./viewer.js";

const HUE_COUNT = 8;
const MARK = "\x7f";
const WORD = /[%$]?[\w.'\u0080-\uffff]+/g;

/** @param {number} register */
function physicalHue(register) {
    return `hue-${trace.facts.physicals[register]?.hue ?? "none"}`;
}

/**
 * The class that colours a value, or by default the register's first.
 * @param {number} register
 * @param {number} def
 */
export function hueOf(register, def = -1) {
    const virtual = snapshot.virtuals.get(register);
    if (viewer.question?.hides_intervals) return "hue-plain";
    if (trace.registers[register].kind === "physical") return physicalHue(register);
    if (virtual?.assigned) return physicalHue(virtual.assigned);
    if (!trace.isVirtual(register) || virtual?.spill_slot) return "hue-spilled";
    if (snapshot.placedCount) return "hue-plain";
    const point = def < 0 ? snapshot.mainRange(register).segments[0]?.def : def;
    if (point === undefined) return "hue-none";
    // A value keeps its def through joins and renumbering. PHI-defs share their label.
    const { id } = trace.entries[point >> 2];
    return `hue-${((point & 3) === SLOT.block ? id + register : id) % HUE_COUNT}`;
}

/** @param {number} register @param {number} def @param {string} name */
export function registerName(register, def = -1, name = trace.name(register)) {
    const selected = viewer.isSelected(register, def) && "selected";
    const style = classes("register", hueOf(register, def), selected);
    const attributes = { class: style, "data-register": register, "data-def": def };
    return html("span", attributes, name);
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

/** @param {string} text @param {(register: number) => Child} mention */
function withOperands(text, mention) {
    /** @type {Child[]} */
    const pieces = [];
    let done = 0;
    for (const { 0: word, index } of text.matchAll(WORD)) {
        const register = registerStarting(word);
        if (!register) continue;
        pieces.push(text.slice(done, index), mention(register));
        done = index + trace.name(register).length;
    }
    return [...pieces, text.slice(done)];
}

/** @param {string} marked @param {string} following */
function control(marked, following) {
    const [target] = marked.split(" ", 1);
    const label = marked.slice(target.length + 1);
    const [kind, name] = target.split("=");
    if (name) return html("button", { class: "inline", [`data-${kind}`]: name }, label);
    const register = Number(target);
    // A step that changed the interval speaks of values as they were numbered before.
    const value = !viewer.changes.registers.has(register) && /^:(\d+)/.exec(following);
    const defs = value ? [...snapshot.mainRange(register).values.keys()] : [];
    return registerName(register, value ? defs[Number(value[1])] : -1, label);
}

/** @param {Prose} text @returns {Child[]} */
export function prose(text) {
    return text
        .split(MARK)
        .map((piece, index, pieces) => (index % 2 ? control(piece, pieces[index + 1]) : piece));
}

/** @param {Prose} text */
export function plainWords(text) {
    return text
        .split(MARK)
        .map((piece, index) => (index % 2 ? piece.slice(piece.indexOf(" ") + 1) : piece))
        .join("");
}

/** Lines are joined into paragraphs, unless they are indented. @param {Prose} text */
export function paragraphs(text) {
    const blocks = text.split(/\n{2,}|\n(?= )|(?<=^ .*)\n/m).filter((block) => block.trim());
    return blocks.map((block) =>
        html(block.startsWith(" ") ? "pre" : "p", "", prose(block.replaceAll("\n", " "))),
    );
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
    return withOperands(text, (register) => {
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
    if (!trace.holds(step)) return text;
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
