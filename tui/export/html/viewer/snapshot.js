// The function as it stands at one step. Moving applies only the rows that end or begin on the way.
import { addToList, countWhile } from "./elements.js";
import { SLOT } from "./trace.js";
/** @import { Trace } from "./trace.js" */

const SLOT_DISTANCE = 16;

/**
 * The segment that holds the point.
 * @param {LiveRange} range
 * @param {number} point
 */
export function liveAt(range, point) {
    const last = range.segments[countWhile(range.segments, (each) => each.start <= point) - 1];
    return last && point < last.end ? last : undefined;
}

/** @param {Bits} bits */
export function unsigned(bits) {
    return BigInt.asUintN(64, BigInt(bits));
}

/**
 * The main range, then the subranges.
 * @param {Iterable<Segment>} all
 * @returns {LiveRange[]}
 */
function sortIntoRanges(all) {
    /** @type {Map<Bits, Segment[]>} */
    const byLanes = new Map([[0, []]]);
    for (const segment of all) addToList(byLanes, segment.lanes, segment);
    const ranges = [...byLanes].map(([lanes, segments]) => {
        segments.sort((left, right) => left.start - right.start);
        const defs = segments.filter((segment) => segment.start === segment.def);
        const values = new Map(defs.map((segment, value) => [segment.def, value]));
        return { lanes: unsigned(lanes), segments, values };
    });
    return ranges.sort((left, right) => Number(left.lanes - right.lanes));
}

export class Snapshot {
    /** @param {Trace} trace */
    constructor(trace) {
        this.trace = trace;
        this.step = trace.base - 1;
        /** @type {(Instruction | undefined)[]} by position; labels too */
        this.lines = trace.entries.map(() => undefined);
        /** @type {Map<number, Block>} */
        this.blocks = new Map();
        /** @type {Map<number, Frequency>} */
        this.frequencies = new Map();
        /** @type {Map<number, Gap>} by position */
        this.gaps = new Map();
        /** @type {Map<number, Virtual>} */
        this.virtuals = new Map();
        /** How many of those have a register or a spill slot. */
        this.placedCount = 0;
        /** @type {Set<Segment>} those of main ranges */
        this.segments = new Set();
        /** @type {Set<Segment>[]} by register */
        this.held = trace.registers.map(() => new Set());
        /** @type {Map<number, LiveRange[]>} sorted when first asked for */
        this.sorted = new Map();
        /** The slot index at each position. */
        this.numbers = new Uint32Array(trace.entries.length);
        this.numbered = trace.entries.map(() => true);
        for (const position of trace.facts.unnumbered) this.numbered[position] = false;
        this.renumber = false;
    }

    /** @param {number} target */
    move(target) {
        const forward = target > this.step;
        const [earlier, later] = forward ? [this.step, target] : [target, this.step];
        /** @type {Version[][]} */
        const [onlyEarlier, onlyLater] = [[], []];
        for (let step = earlier + 1; step <= later; step++) {
            const [began, ended] = [this.trace.began, this.trace.ended].map(
                (rows) => rows.get(step) ?? [],
            );
            for (const row of ended) if (row.since <= earlier) onlyEarlier.push(row);
            for (const row of began) if (row.until > later) onlyLater.push(row);
        }
        for (const row of forward ? onlyEarlier : onlyLater) this.apply(row, false);
        for (const row of forward ? onlyLater : onlyEarlier) this.apply(row, true);
        this.step = target;
    }

    /** @param {Version} row @param {boolean} holds */
    apply(row, holds) {
        /** @type {<T extends Version>(rows: Map<number, T>, key: number, value: T) => unknown} */
        const keep = (rows, key, value) => (holds ? rows.set(key, value) : rows.delete(key));
        if (row.table === "instructions") {
            this.lines[this.trace.positionOf(row.entry)] = holds ? row : undefined;
            this.renumber = true;
        } else if (row.table === "gaps") {
            keep(this.gaps, this.trace.positionOf(row.entry), row);
            this.renumber = true;
        } else if (row.table === "segments") {
            const change = holds ? "add" : "delete";
            this.held[row.register][change](row);
            if (!row.lanes) this.segments[change](row);
            this.sorted.delete(row.register);
        } else if (row.table === "virtuals") {
            keep(this.virtuals, row.register, row);
            if (row.assigned || row.spill_slot) this.placedCount += holds ? 1 : -1;
        } else if (row.table === "blocks") keep(this.blocks, row.block, row);
        else keep(this.frequencies, row.block, row);
    }

    /** The printed slot index. @param {number} position */
    number(position) {
        if (this.renumber) {
            for (let at = 0, number = 0; at < this.numbers.length; at++) {
                this.numbers[at] = number;
                if (this.lines[at] && this.numbered[at])
                    number += this.gaps.get(at)?.distance ?? SLOT_DISTANCE;
            }
            this.renumber = false;
        }
        return this.numbers[position];
    }

    /**
     * The position that holds this one's slots: its own, or its bundle's.
     * @param {number} position
     */
    slotHolder(position) {
        let holder = position;
        if (this.trace.entries[position].kind === "bundled")
            while (holder && !(this.lines[holder] && this.numbered[holder])) holder--;
        return holder;
    }

    /** @param {number} register */
    ranges(register) {
        const ranges = this.sorted.get(register) ?? sortIntoRanges(this.held[register]);
        this.sorted.set(register, ranges);
        return ranges;
    }

    /** @param {number} register */
    mainRange(register) {
        return this.ranges(register)[0];
    }

    /** The registers that are live somewhere, rising. */
    liveRegisters() {
        return this.trace.registers.map(({ id }) => id).filter((id) => this.held[id].size);
    }

    /**
     * The main segments that touch these positions, `last` included.
     * @param {number} first
     * @param {number} last
     */
    segmentsBetween(first, last) {
        const found = [];
        for (const segment of this.segments)
            if (segment.start >> 2 <= last && segment.end > 4 * first) found.push(segment);
        return found;
    }

    /** Its physical register or spill slot, or 0. @param {number} register */
    location(register) {
        const virtual = this.virtuals.get(register);
        return virtual?.assigned || virtual?.spill_slot || 0;
    }

    /** @param {number} block */
    blockName(block) {
        return this.blocks.get(block)?.name ?? "a block that is gone";
    }

    /** Such as "96r". @param {number} point */
    printPoint(point) {
        return this.number(point >> 2) + "Berd"[point & 3];
    }

    /** In LLVM's notation, or "" if it is live nowhere. @param {number} register */
    printInterval(register) {
        if (!this.held[register].size) return "";
        const ranges = this.ranges(register).map(({ lanes, segments, values }) => {
            const valued = this.trace.isVirtual(register);
            const spans = segments.map(({ start, end, def }) => {
                const value = valued ? `:${values.get(def)}` : "";
                return `[${this.printPoint(start)},${this.printPoint(end)}${value})`;
            });
            const defs = [...(valued ? values : [])].map(
                ([def, value]) =>
                    ` ${value}@${this.printPoint(def)}${(def & 3) === SLOT.block ? "-phi" : ""}`,
            );
            const mask = lanes ? `L${lanes.toString(16).toUpperCase().padStart(16, "0")} ` : "";
            return mask + (spans.join("") || "EMPTY") + defs.join("");
        });
        return ranges.join(" ");
    }
}
