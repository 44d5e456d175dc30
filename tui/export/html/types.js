// The shapes that the viewer's files share. Rows are those of the .jsonl export, and keep its names.

/** @typedef {{since: number, until: number}} Lifetime */

/**
 * @typedef {Lifetime & {table: "instructions", entry: number, opcode: string, text: string,
 *     brief: string, role: string, subject: number, mask: number, writes: number[],
 *     reads: number[], incoming: number[]}} Instruction
 * @typedef {Lifetime & {table: "blocks", block: number, name: string, label: number,
 *     successors: number[]}} Block
 * @typedef {Lifetime & {table: "frequencies", block: number, loop_depth: number,
 *     frequency: Real}} Frequency
 * @typedef {Lifetime & {table: "virtuals", register: number, class: number, parent: number,
 *     merged_into: number, assigned: number, spill_slot: number, weight: Real, worklist: string,
 *     priority: Bits, stage: string}} Virtual
 * @typedef {Lifetime & {table: "gaps", entry: number, distance: number}} Gap
 * @typedef {Instruction | Block | Frequency | Gap | Virtual | Segment} Version
 * @typedef {number | "infinite"} Real
 * @typedef {number | string} Bits 64 of them; a string where a number would lose some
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
 * @typedef {{id: number, name: string, bank: string, allocatable: number[],
 *     width: number}} RegisterClass
 * @typedef {{id: number, clobbered: number[]}} Mask
 * @typedef {{name: string, summary: string, first_step: number, last_step: number}} Pass
 * @typedef {{kind: string, text: string}} Detail
 * @typedef {{step: number, kind: string, rule: string, text: string, registers: number[],
 *     entries: number[], details: Detail[], decisions: {cause_step: number}[]}} Reason
 * @typedef {Reason & {began: Version[], ended: Version[]}} Step
 * @typedef {Reason & Record<"began" | "ended", Record<Version["table"], Version[]>>} StepLine
 * @typedef {{function: string, file: string, target: string, options: string,
 *     introduction: string, notices: string, failure: string | null, observed?: number,
 *     from_step: number, to_step: number, last_step: number, passes: Pass[], entries: Entry[],
 *     registers: Register[], classes: RegisterClass[], masks: Mask[]}} Heading
 */

/**
 * What the page holds beside the .jsonl lines.
 * @typedef {object} Extras
 * @property {number} first_step the first to show; the lines begin one earlier
 * @property {Instruction[]} instructions PHIs and their copies as they were before the lines begin
 * @typedef {{step: number, name: string, note: string}} Bookmark
 */

/**
 * @typedef {{register: number, def: number}} Chosen `def` is -1 for all its values
 * @typedef {Node | string | number | false | null | undefined} Child
 * @typedef {Record<string, string | number | boolean | undefined>} Attributes
 */
