// The interference graph of a snapshot, worked out a node at a time by the rules of
// db/query/interference.c, so that a corner of a huge graph costs little.
import { addToList, countWhile } from "./elements.js";
import { liveAt } from "./snapshot.js";
import { SLOT } from "./trace.js";
/** @import { Snapshot } from "./snapshot.js" */

export class Interference {
    /** @param {Snapshot} snapshot */
    constructor(snapshot) {
        const { trace } = snapshot;
        this.snapshot = snapshot;
        this.trace = trace;
        /** Those that are live somewhere, rising. */
        this.virtuals = snapshot.liveRegisters().filter((id) => trace.isVirtual(id));
        /** @type {Map<number, number[]>} the virtual registers that make up each node */
        this.members = new Map();
        for (const id of this.virtuals) addToList(this.members, this.nodeOf(id), id);
        const lines = snapshot.lines.filter((line) => line !== undefined);
        this.calls = lines.filter((line) => line.mask);
        this.moves = lines.filter((line) => this.isMove(line));
    }

    /** The register that it has been coalesced into, or itself. @param {number} register */
    nodeOf(register) {
        const { virtuals, held } = this.snapshot;
        let node = register;
        for (let left = held[register].size && virtuals.size; left; left--) {
            const next = virtuals.get(node)?.merged_into;
            if (!next) break;
            node = next;
        }
        return this.trace.family(node);
    }

    /** In MIR a part follows its register after a dot. @param {Instruction} line */
    isMove({ opcode, brief, writes, reads }) {
        const { registers } = this.trace;
        if (opcode !== "COPY" || writes.length !== 1 || reads.length !== 1) return false;
        return (
            !(brief.includes("%") && brief.includes(".")) &&
            registers[writes[0]].bank === registers[reads[0]].bank
        );
    }

    /**
     * Whether `segment` begins at a def that interferes with `other`.
     * @param {Segment} segment
     * @param {Segment} other
     */
    defMeets({ start, def }, other) {
        const { lines } = this.snapshot;
        if (start !== def || start < other.start || start >= other.end) return false;
        let position = start >> 2;
        const line = lines[position];
        if ((start & 3) !== SLOT.block)
            return !line || !this.isMove(line) || line.reads[0] !== other.register;
        // A PHI-def writes nothing, unless the block still has its PHIs.
        do position++;
        while (position < lines.length && !lines[position]);
        return Boolean(lines[position]?.incoming.length);
    }

    /** @param {LiveRange} range @param {Segment} other */
    meets({ segments }, other) {
        if (other.end <= segments[0].start) return false;
        let index = countWhile(segments, ({ end }) => end <= other.start);
        for (; index < segments.length && segments[index].start < other.end; index++) {
            const mine = segments[index];
            if (this.defMeets(mine, other) || this.defMeets(other, mine)) return true;
            if (!this.trace.isVirtual(other.register)) return true;
        }
        return false;
    }

    /**
     * The registers that a virtual one interferes with, perhaps more than once.
     * @param {number} register
     */
    interfering(register) {
        const { snapshot, trace } = this;
        const range = snapshot.mainRange(register);
        const { bank } = trace.registers[register];
        const colours =
            trace.classes[snapshot.virtuals.get(register)?.class ?? 0]?.allocatable ?? [];
        /** @type {Set<number>} */
        const met = new Set();
        for (const other of snapshot.segments)
            if (!met.has(other.register) && this.meets(range, other)) met.add(other.register);
        const found = [...met].flatMap((other) => {
            if (!trace.isVirtual(other)) return colours.filter((id) => trace.related(id, other));
            return other !== register && trace.registers[other].bank === bank ? [other] : [];
        });
        const crossed = this.calls.filter(({ entry }) => {
            const point = 4 * trace.positionOf(entry) + SLOT.register;
            return (liveAt(range, point)?.start ?? point) < point;
        });
        for (const mask of new Set(crossed.map((call) => call.mask)))
            found.push(...colours.filter((id) => trace.masks[mask].clobbered.includes(id)));
        return found;
    }

    /** @param {number} register */
    movePartners(register) {
        return this.moves
            .filter(({ writes, reads }) => writes[0] === register || reads[0] === register)
            .map(({ writes, reads }) => (writes[0] === register ? reads[0] : writes[0]));
    }

    /**
     * The nodes at the other ends of a node's edges.
     * @param {number} node
     * @param {"interfering" | "movePartners"} kind
     */
    adjacent(node, kind) {
        const others = (this.members.get(node) ?? []).flatMap((member) => this[kind](member));
        return [...new Set(others.map((other) => this.nodeOf(other)))].filter(
            (other) => other !== node,
        );
    }
}
