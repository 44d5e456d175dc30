// The recorded run: what does not change from step to step, and every version of what does.
import { addToList, countWhile } from "./elements.js";
/** @import { Contents } from "./contents.js" */

export const SLOT = { block: 0, early: 1, register: 2, dead: 3 };
const VERSIONED_TABLES = ["instructions", "blocks", "frequencies", "virtuals", "segments", "gaps"];

/** @template {{id: number}} T @param {T[]} rows */
function indexById(rows) {
    /** @type {T[]} */
    const indexed = [];
    for (const row of rows) indexed[row.id] = row;
    return indexed;
}

export class Trace {
    /** @param {Contents} contents */
    constructor(contents) {
        this.contents = contents;
        /** @type {Page} */
        this.page = contents.find("page");
        /** @type {Heading} */
        this.heading = contents.rows("trace")[0];
        this.first = this.page.first;
        this.last = this.page.last;
        /** The rows begin a step early, so that the first step has changes too. */
        this.base = Math.max(this.first - 1, 0);
        /** @type {Pass[]} */
        this.allPasses = contents.rows("passes");
        this.passes = this.allPasses.filter(
            (pass) => Math.max(pass.first_step, this.first) <= Math.min(pass.last_step, this.last),
        );
        /** @type {Entry[]} by position; the last is the end label */
        this.entries = contents.rows("entries");
        this.entriesById = indexById(this.entries);
        /** @type {Register[]} by id */
        this.registers = indexById(contents.rows("registers"));
        this.registers[0] = { id: 0, name: "", kind: "none", bank: "", families: [] };
        this.registerIds = new Map(
            this.registers.filter(Boolean).map(({ name, id }) => [name, id]),
        );
        /** @type {RegisterClass[]} by id */
        this.classes = indexById(contents.rows("classes"));
        /** @type {Facts} */
        this.facts = contents.find("facts");
        /** @type {Map<number, Instruction[]>} each entry's versions, oldest first, by its id */
        this.versions = new Map();
        /** @type {Map<number, Version[]>} by step, like the next */
        this.began = new Map();
        /** @type {Map<number, Version[]>} */
        this.ended = new Map();

        for (const table of VERSIONED_TABLES)
            for (const row of contents.rows(table)) this.addVersion(row);
    }

    /** @param {number} step */
    holds(step) {
        return this.first <= step && step <= this.last;
    }

    /** @param {Version} row */
    addVersion(row) {
        if (row.table === "instructions") addToList(this.versions, row.entry, row);
        if (row.until <= this.base) return;
        addToList(this.began, Math.max(row.since, this.base), row);
        if (row.until <= this.last) addToList(this.ended, row.until, row);
        if (row.table !== "segments") return;
        row.start = this.pointOf(row.start_slot);
        row.end = this.pointOf(row.end_slot);
        row.def = this.pointOf(row.def_slot);
    }

    /** @param {number} slot */
    pointOf(slot) {
        return 4 * this.positionOf(slot >> 2) + (slot & 3);
    }

    /** @param {number} entry an id */
    positionOf(entry) {
        return this.entriesById[entry].position;
    }

    /** @param {number} number @returns {Step} */
    step(number) {
        return this.contents.find(`step-${number}`);
    }

    /** The numbers of the steps that the page holds. */
    stepNumbers() {
        return Array.from({ length: this.last - this.first + 1 }, (_, index) => this.first + index);
    }

    /** While liveness is being solved. @param {number} step @returns {Unsolved | undefined} */
    unsolved(step) {
        return this.contents.find(`unsolved-${step}`);
    }

    /** @param {number} step */
    passOf(step) {
        return this.allPasses[countWhile(this.allPasses, (pass) => pass.last_step < step)];
    }

    /**
     * The latest version that began by the step, ended or not.
     * @param {Entry} entry
     * @param {number} step
     * @returns {Instruction | undefined}
     */
    instruction(entry, step) {
        const versions = this.versions.get(entry.id) ?? [];
        return versions[countWhile(versions, (row) => row.since <= step) - 1];
    }

    /** @param {number} register */
    name(register) {
        return this.registers[register].name;
    }

    /** @param {number} register */
    isVirtual(register) {
        return this.registers[register].kind === "virtual";
    }

    /**
     * The register whose segments say where this one is live: $rax for $eax.
     * @param {number} register
     */
    family(register) {
        return this.registers[register].families[0] ?? register;
    }

    /**
     * Whether they are one register, or physical ones of one family.
     * @param {number} left
     * @param {number} right
     */
    related(left, right) {
        const { families } = this.registers[right];
        return left === right || this.registers[left].families.some((id) => families.includes(id));
    }
}
