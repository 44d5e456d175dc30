// The shapes that the viewer's files share. Most are those of the page's contents, which the C files
// in the folder above write. Rows keep the names that they have in a trace's tables.

/** @typedef {{since: number, until: number}} Lifetime */

/**
 * @typedef {Lifetime & {table: "instructions", entry: number, text: string,
 *     brief: string, role: string, subject: number, mask: number, writes: number[],
 *     reads: number[], incoming: number[]}} Instruction
 * @typedef {Lifetime & {table: "blocks", block: number, name: string, label: number,
 *     successors: number[]}} Block
 * @typedef {Lifetime & {table: "frequencies", block: number, loop_depth: number,
 *     frequency: Real}} Frequency
 * @typedef {Lifetime & {table: "virtuals", register: number, class: number, parent: number,
 *     merged_into: number, assigned: number, spill_slot: number, weight: Real, worklist: string,
 *     priority: Bits}} Virtual
 * @typedef {Lifetime & {table: "gaps", entry: number, distance: number}} Gap
 * @typedef {Instruction | Block | Frequency | Gap | Virtual | Segment} Version
 * @typedef {number | "infinite"} Real
 * @typedef {number | string} Bits 64 of them: 0, or a string, since a number would lose some
 */

/**
 * `start`, `end` and `def` are points: 4 * position + the slot's letter. They compare as numbers,
 * and keep their meaning from step to step.
 * @typedef {Lifetime & {table: "segments", register: number, lanes: Bits, start_slot: number,
 *     end_slot: number, def_slot: number, start: number, end: number, def: number}} Segment
 */

/**
 * @typedef {object} LiveRange
 * @property {bigint} lanes 0 in a main range
 * @property {Segment[]} segments in the order of the code
 * @property {Map<number, number>} values each def's value number
 */

/**
 * @typedef {{id: number, position: number, kind: string, block: number, first_step: number,
 *     origin: number}} Entry
 * @typedef {{id: number, name: string, kind: string, bank: string, families: number[]}} Register
 * @typedef {{id: number, name: string}} RegisterClass
 * @typedef {{name: string, summary: string, first_step: number, last_step: number}} Pass
 * @typedef {{function: string, file: string, target: string, options: string, notices: string,
 *     failure: string | null, observed: number, last_step: number}} Heading
 * @typedef {{step: number, name: string, note: string}} Bookmark
 * @typedef {{first: number, last: number, fault: number, bare_graph: boolean, introduction: Prose,
 *     bookmarks: Bookmark[], bookmarks_left_out: number[]}} Page
 */

/**
 * A PHI and its copies are named by their positions, rising.
 * @typedef {{position: number, whole_until: number, edge_copies: number[],
 *     result_copies: number[]}} Phi
 * @typedef {{busiest_bank: string, banks: {name: string, size: number}[], class_widths: number[],
 *     physicals: Record<number, {competes: boolean, hue?: number}>, unnumbered: number[],
 *     phis: Phi[]}} Facts
 */

/**
 * @typedef {string} Prose with marks round what can be clicked; see PROSE_MARK in contents.h
 * @typedef {{kind: string, text: Prose}} Detail
 * @typedef {{rule: string, text: Prose, registers: number[], entries: number[],
 *     details: Detail[]}} Topical
 * @typedef {Topical & {kind: string, causes: number[]}} Step
 * @typedef {{text: string, comment: string, valid: boolean}} Choice
 * @typedef {Topical & {hides_intervals: boolean, hides_views: boolean, solution: string,
 *     choices: Choice[]}} Question its rule is "one", "set" or "whether"
 * @typedef {{solved_end: number, sets: Record<number, string>}} Unsolved the sets are by position
 */

/**
 * An answer to `why`. Only a register's has a title and an outcome.
 * @typedef {{title?: Prose, outcome?: Prose, links: number[], remark: string,
 *     evidence: number}} Chain
 * @typedef {{step: number, depth: number, position?: number, claim: Prose,
 *     calls?: number[]}} ChainLink
 * @typedef {{kind: string, text: Prose, obstacles?: Detail[]}} Quotation
 */

/**
 * @typedef {{markup: string, frames: number[]}} FilmElement it appears at one frame, goes at the
 *     next that is listed, and so on
 * @typedef {{place: string, text: string}} SourceLine
 * @typedef {{position?: number, runs: string[]}} ReportRow each run is its classes, then its text
 * @typedef {{heading: ReportRow[], rows: ReportRow[]}} PrintedView
 */

/**
 * @typedef {{register: number, def: number}} Chosen `def` is -1 for all its values
 * @typedef {Node | string | number | false | null | undefined} Child
 * @typedef {Record<string, string | number | boolean | undefined>} Attributes
 */
