// What a step changed, each thing as it was before and as it is after.
/** @import { Snapshot } from "./snapshot.js" */

/**
 * @template T
 * @typedef {Map<number, {before?: T, after?: T}>} Differences
 */

const MOST_INTERVALS_COMPARED = 8;

/**
 * @template T
 * @param {Differences<T>} differences
 * @param {number} key
 * @param {"before" | "after"} side
 * @param {T} row
 */
function noteSide(differences, key, side, row) {
    differences.set(key, { ...differences.get(key), [side]: row });
}

export class Changes {
    /** Of the step that the snapshot stands at; with none, there are none. @param {Snapshot} [snapshot] */
    constructor(snapshot) {
        /** @type {Differences<Instruction>} by position */
        this.lines = new Map();
        /** @type {Differences<Virtual>} by register */
        this.virtuals = new Map();
        /** @type {Set<number>} the registers whose segments changed */
        this.registers = new Set();
        /** @type {{register: number, before: string}[]} the first few of those */
        this.intervals = [];
        if (snapshot && snapshot.step > snapshot.trace.base) {
            const { trace, step } = snapshot;
            for (const row of trace.ended.get(step) ?? []) this.note(snapshot, row, "before");
            for (const row of trace.began.get(step) ?? []) this.note(snapshot, row, "after");
            this.recallIntervals(snapshot);
        }
        this.positions = [...this.lines.keys()].sort((left, right) => left - right);
    }

    /** @param {Snapshot} snapshot @param {Version} row @param {"before" | "after"} side */
    note({ trace }, row, side) {
        if (row.table === "segments") this.registers.add(row.register);
        else if (row.table === "virtuals") noteSide(this.virtuals, row.register, side, row);
        else if (row.table === "instructions")
            noteSide(this.lines, trace.positionOf(row.entry), side, row);
    }

    /** Slots are printed as they were numbered then. @param {Snapshot} snapshot */
    recallIntervals(snapshot) {
        if (!this.registers.size) return;
        snapshot.move(snapshot.step - 1);
        this.intervals = [...this.registers].slice(0, MOST_INTERVALS_COMPARED).map((register) => ({
            register,
            before: snapshot.printInterval(register),
        }));
        snapshot.move(snapshot.step + 1);
    }

    /** @param {number} position */
    kindAt(position) {
        const line = this.lines.get(position);
        if (!line) return undefined;
        if (!line.after) return "removed";
        return line.before ? "rewritten" : "added";
    }
}
