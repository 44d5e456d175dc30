// Where the reader is: the step, the view, the cursor and the selection.
import { Changes } from "./changes.js";
import { clamp } from "./elements.js";
import { Snapshot } from "./snapshot.js";
/** @import { Trace } from "./trace.js" */

const SHORT_FUNCTION = 100;
const PLAY_MILLISECONDS = 1200;

// A page shows one trace, so there is one of each. They are set once, by openViewer().
/** @type {Trace} */
export let trace;
/** @type {Snapshot} */
export let snapshot;
/** @type {Viewer} */
export let viewer;

/** @param {Trace} recorded @param {() => void} draw */
export function openViewer(recorded, draw) {
    trace = recorded;
    snapshot = new Snapshot(trace);
    snapshot.move(trace.first);
    viewer = new Viewer(draw);
}

class Viewer {
    /** @param {() => void} draw */
    constructor(draw) {
        this.draw = draw;
        this.changes = new Changes(snapshot);
        this.view = "code";
        /** @type {Question | undefined} about the next step, while the quiz asks it */
        this.question = undefined;
        /** @type {Chosen | undefined} */
        this.selected = undefined;
        this.cursor = this.focusPosition() ?? 0;
        /** Whether the next drawing should scroll to the cursor. */
        this.following = true;
        /** How many pages a long list has been turned from the one that the step is about. */
        this.pageTurns = 0;
        /** Whether the reader has asked `why` at this step. */
        this.asked = false;
        /** @type {"line" | "register" | undefined} the answer to scroll to at the next drawing */
        this.answerDue = undefined;
        /** @type {number | undefined} the row of a report that a search has found */
        this.foundRow = undefined;
        this.fullText = false;
        /** Whether a picture shrinks until all of it shows. */
        this.wholePicture = false;
        // A long function's wide numbers and many bars need the whole width.
        this.codeBeside = trace.entries.length <= SHORT_FUNCTION && !trace.page.bare_graph;
        this.player = 0;
        this.frame = 0;
    }

    get step() {
        return snapshot.step;
    }

    /** What the panel speaks of: the open question, or else the step. @returns {Topical} */
    get topic() {
        return this.question ?? trace.step(this.step);
    }

    /** Goes to the step before, and shows nothing of how that came about. @param {number} step */
    pose(step) {
        this.go(step - 1);
        this.changes = new Changes();
        this.question = trace.contents.find(`question-${step}`);
        if (this.question?.hides_intervals) this.selected = undefined;
        this.showPosition(this.focusPosition() ?? this.cursor);
    }

    /** The one that is drawn, which is the code while another would give an answer away. */
    get shownView() {
        return this.question?.hides_views ? "code" : this.view;
    }

    /** Draws once before the next frame, however many keys arrive until then. */
    refresh() {
        this.frame ||= requestAnimationFrame(() => {
            this.frame = 0;
            this.draw();
        });
    }

    /** @param {number} step */
    go(step) {
        snapshot.move(clamp(step, trace.first, trace.last));
        this.changes = new Changes(snapshot);
        this.pageTurns = 0;
        this.asked = false;
        this.question = undefined;
        if (
            this.selected &&
            !snapshot.mainRange(this.selected.register).values.has(this.selected.def)
        )
            this.selected = { register: this.selected.register, def: -1 };
        this.showPosition(this.focusPosition() ?? this.cursor);
    }

    /**
     * To the nearest of the steps in that direction, if there is one.
     * @param {number[]} steps rising
     * @param {number} direction
     */
    goAmong(steps, direction) {
        const ahead = steps.filter((step) => (step - this.step) * direction > 0);
        this.go(ahead.at(direction > 0 ? 0 : -1) ?? this.step);
    }

    /** @param {number} direction */
    goByPass(direction) {
        this.goAmong([trace.first, ...trace.passes.map((pass) => pass.last_step)], direction);
    }

    /** The steps about the selected register, or else about the cursor's line. */
    stepsAbout() {
        const { selected } = this;
        const entry = trace.entries[this.cursor];
        return trace.stepNumbers().filter((step) => {
            const { registers, entries } = trace.step(step);
            return selected
                ? registers.some((id) => trace.related(id, selected.register))
                : entries.includes(entry.id) || step === entry.first_step;
        });
    }

    /** @param {"line" | "register"} about */
    ask(about = this.selected ? "register" : "line") {
        this.asked = true;
        this.answerDue = about;
        this.refresh();
    }

    togglePlay() {
        clearInterval(this.player);
        const advance = () => {
            this.go(this.step + 1);
            if (this.step === trace.last) this.togglePlay();
        };
        if (!this.player && this.step === trace.last) this.go(trace.first);
        this.player = this.player ? 0 : setInterval(advance, PLAY_MILLISECONDS);
        this.refresh();
    }

    /** @param {Chosen | undefined} chosen */
    select(chosen) {
        this.selected = chosen;
        this.pageTurns = 0;
        this.refresh();
    }

    /**
     * Whether the register is selected; with a def, whether that value is.
     * @param {number} register
     * @param {number} def
     */
    isSelected(register, def = -1) {
        const { selected } = this;
        if (!selected || !trace.related(register, selected.register)) return false;
        return def < 0 || selected.def < 0 || def === selected.def;
    }

    /** @param {string} view */
    showView(view) {
        this.view = view;
        this.foundRow = undefined;
        this.pageTurns = 0;
        this.showPosition(this.cursor);
    }

    /** @param {number} position */
    showPosition(position) {
        if (position !== this.cursor) {
            this.pageTurns = 0;
            this.foundRow = undefined;
        }
        this.cursor = position;
        this.following = true;
        this.refresh();
    }

    /** The positions that the listing has a row for: what exists, and what the step removed. */
    listedPositions() {
        const positions = [];
        const { lines } = snapshot;
        const removed = this.changes.positions.filter((position) => !lines[position]);
        for (let position = 0, next = 0; position < lines.length - 1; position++) {
            if (removed[next] === position) positions.push(removed[next++]);
            else if (lines[position]) positions.push(position);
        }
        return positions;
    }

    /** The selected register, then those that the step is about. */
    subjects() {
        const { registers } = this.topic;
        return this.selected ? [this.selected.register, ...registers] : registers;
    }

    /** The bank that pressure is shown for. */
    bank() {
        const [subject = 0] = this.subjects();
        return trace.registers[subject].bank || trace.facts.busiest_bank;
    }

    /** The line that the step is chiefly about. @returns {number | undefined} */
    focusPosition() {
        const { changes } = this;
        const named = this.topic.entries.map((id) => trace.positionOf(id));
        const instructions = named.filter((at) => trace.entries[at].kind !== "label");
        const starts = this.topic.registers.flatMap((id) => {
            const [first] = snapshot.mainRange(trace.family(id)).segments;
            return first ? [first.start >> 2] : [];
        });
        return (
            instructions.find((at) => changes.lines.has(at)) ??
            instructions.find((at) => snapshot.lines[at]) ??
            changes.positions[0] ??
            named.find((at) => snapshot.lines[at]) ??
            starts[0]
        );
    }
}
