// The recorded run: what does not change from step to step, and every version of what does.
import { addToList, countWhile } from "./elements.js";

export const SLOT = { block: 0, early: 1, register: 2, dead: 3 };

/** @param {string} line */
function parseLine(line) {
    return JSON.parse(line.replace(/"(lanes|priority)":(-?\d{16,})/g, '"$1":"$2"'));
}

/** @template {{id: number}} T @param {T[]} rows */
function indexById(rows) {
    /** @type {T[]} */
    const indexed = [];
    for (const row of rows) indexed[row.id] = row;
    return indexed;
}

/**
 * Which thing a row is a version of.
 * @param {Version["table"]} table
 * @param {Partial<Record<string, unknown>>} row
 */
function keyOf(table, row) {
    if (table === "segments") return `${row.register} ${row.lanes} ${row.start_slot}`;
    return row.entry ?? row.block ?? row.register;
}

export class Trace {
    /**
     * @param {string[]} lines of a .jsonl export
     * @param {Extras} extras
     * @param {Bookmark[]} bookmarks
     */
    constructor(lines, extras, bookmarks) {
        /** @type {Heading} */
        this.heading = parseLine(lines[0]);
        this.first = extras.first_step;
        this.last = this.heading.to_step;
        this.bookmarks = bookmarks;
        this.passes = this.heading.passes.filter(
            (pass) => Math.max(pass.first_step, this.first) <= Math.min(pass.last_step, this.last),
        );
        /** By position; the last is the end label. */
        this.entries = this.heading.entries;
        this.entriesById = indexById(this.entries);
        this.registers = indexById(this.heading.registers);
        this.registers[0] = { id: 0, name: "", kind: "none", bank: "", families: [] };
        this.registerIds = new Map(this.heading.registers.map((row) => [row.name, row.id]));
        this.classes = indexById(this.heading.classes);
        this.masks = indexById(this.heading.masks);
        /** @type {Map<string, number[]>} each bank's allocatable families, in allocation order */
        this.banks = new Map();
        /** @type {Map<number, Entry[]>} the entries that were made for each, by its id */
        this.made = new Map();
        /** @type {Map<number, Instruction[]>} each entry's versions, oldest first, by its id */
        this.versions = new Map();
        /** @type {Step[]} */
        this.steps = [];

        this.readBanks();
        for (const entry of this.entries)
            if (entry.origin) addToList(this.made, entry.origin, entry);
        extras.instructions.sort((left, right) => left.since - right.since);
        for (const row of extras.instructions) addToList(this.versions, row.entry, row);
        this.readSteps(lines.slice(1));
        /** The entries that were ever a PHI. */
        this.phis = this.entries.filter((entry) =>
            this.versions.get(entry.id)?.some((row) => row.incoming.length),
        );
    }

    readBanks() {
        const largestFirst = [...this.heading.classes].sort(
            (left, right) => right.allocatable.length - left.allocatable.length,
        );
        for (const { bank, allocatable } of largestFirst) {
            const families = allocatable.flatMap((id) => this.registers[id].families);
            this.banks.set(bank, [...new Set([...(this.banks.get(bank) ?? []), ...families])]);
        }
    }

    /** How many of its bank's registers a value takes. @param {Virtual | undefined} virtual */
    width(virtual) {
        const { allocatable = [], width = 0 } = this.classes[virtual?.class ?? 0] ?? {};
        if (width) return width;
        const widths = allocatable.map((id) => this.registers[id].families.length || 1);
        return widths.length ? Math.min(...widths) : 1;
    }

    /** Gives each row its lifetime, so that a step can be undone too. @param {string[]} lines */
    readSteps(lines) {
        /** @type {Version["table"][]} */
        const tables = ["instructions", "blocks", "frequencies", "virtuals", "segments", "gaps"];
        /** @type {Map<unknown, Version>[]} */
        const current = tables.map(() => new Map());
        for (const text of lines) {
            /** @type {StepLine} */
            const line = parseLine(text);
            /** @type {Step} */
            const step = { ...line, began: [], ended: [] };
            tables.forEach((table, index) => {
                for (const key of line.ended[table]) {
                    const row = /** @type {Version} */ (current[index].get(keyOf(table, key)));
                    row.until = step.step;
                    step.ended.push(row);
                }
                for (const row of line.began[table]) {
                    row.table = table;
                    this.begin(row, step);
                    current[index].set(keyOf(table, row), row);
                }
            });
            this.steps.push(step);
        }
    }

    /** @param {Version} row @param {Step} step */
    begin(row, step) {
        row.since = step.step;
        row.until = this.last + 1;
        step.began.push(row);
        if (row.table === "instructions") addToList(this.versions, row.entry, row);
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

    /** @param {number} number */
    step(number) {
        return this.steps[number - this.heading.from_step];
    }

    /** @param {number} step */
    passOf(step) {
        const { passes } = this.heading;
        return passes[countWhile(passes, (pass) => pass.last_step < step)];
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
