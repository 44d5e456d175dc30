// Live intervals as bars that run down beside the code.
import { byId, cellCount, classes, countWhile, fill, shorten, svg } from "./elements.js";
import { liveAt } from "./snapshot.js";
import { SLOT } from "./trace.js";
import { snapshot, trace, viewer } from "./viewer.js";
import { hueOf } from "./words.js";
/** @import { Screenful } from "./listing.js" */

const LONGEST_NAME = 9;
const MOST_LANES = 8;
const DEF_RADIUS = 0.58; // these are in units of the text's size
const NAME_CELL = 0.45;
const LANE_WIDTH = 0.26;
const NARROWEST_TRACK = 1.55;
const ROOMY_TRACKS = [3.8, 3, 2.4]; // widths come in few sizes, so that they seldom change

/** @type {Map<number, number>} each register's track when last drawn, which it keeps if it can */
let trackOf = new Map();

/**
 * How far down a point is. One off screen is a row beyond the edge.
 * @param {Screenful} screenful
 * @param {number} point
 */
function depthOf({ positions, rowHeight }, point) {
    const row = countWhile(positions, (at) => at < point >> 2);
    if (positions[row] !== point >> 2) return (row ? row : -1) * rowHeight;
    return (row + ((point & 3) === SLOT.block ? 0 : 0.5)) * rowHeight;
}

/**
 * The mark where a value is made, with its number.
 * @param {Screenful} screenful
 * @param {Segment} segment
 */
function defMark(screenful, { register, start, end, def }) {
    const slot = start & 3;
    const radius = DEF_RADIUS * screenful.size;
    const y = depthOf(screenful, start - slot + SLOT.register);
    const dead = end === start - slot + SLOT.dead && "dead";
    if (!trace.isVirtual(register))
        return slot === SLOT.block
            ? []
            : [svg("circle", { class: classes("def", dead), cy: y, r: radius * 0.6 })];
    const value = snapshot.mainRange(register).values.get(def);
    const label = slot === SLOT.block && start === def ? `φ${value}` : String(value);
    const half = radius * Math.max(1, 0.45 + 0.4 * label.length);
    const kind = start === def ? dead || "made" : "live-in";
    const corner = start === def && slot >= SLOT.register ? radius : radius * 0.3;
    const box = { x: -half, y: y - radius, width: 2 * half, height: 2 * radius, rx: corner };
    return [
        svg("rect", { class: classes("def", kind, slot === SLOT.early && "early"), ...box }),
        svg("text", { class: `value ${kind}`, y }, label),
    ];
}

/**
 * A tick at each read.
 * @param {Screenful} screenful
 * @param {Segment} segment
 */
function readMarks(screenful, { register, start, end }) {
    const half = 0.45 * screenful.size;
    return screenful.positions.flatMap((position, row) => {
        const line = snapshot.lines[position];
        const inside = start < 4 * position + SLOT.early && 4 * position < end;
        if (
            !inside ||
            line?.incoming.length ||
            !line?.reads.some((id) => trace.related(id, register))
        )
            return [];
        const y = (row + 0.5) * screenful.rowHeight;
        const redefined =
            liveAt(snapshot.mainRange(register), 4 * position + SLOT.register)?.start === end;
        // It must show on both sides of the value's number.
        const reach =
            redefined && end >> 2 === position && trace.isVirtual(register) ? half * 1.9 : half;
        return [svg("line", { class: "read", x1: -reach, x2: reach, y1: y, y2: y })];
    });
}

/** @param {Screenful} screenful @param {Segment} segment */
function segmentBar(screenful, segment) {
    const { register, start, end } = segment;
    const def = trace.isVirtual(register) ? segment.def : -1;
    const span = { y1: depthOf(screenful, start), y2: depthOf(screenful, end) };
    const fresh = segment.since === viewer.step && viewer.changes.registers.has(register);
    const selected = viewer.isSelected(register, def) && "selected";
    const value = def < 0 ? "" : `:${snapshot.mainRange(register).values.get(def)}`;
    const ends = [start, end].map((point) => snapshot.printPoint(point));
    const title = `${trace.name(register)} [${ends}${value})`;
    return svg(
        "g",
        {
            class: classes("segment", hueOf(register, def), selected),
            "data-register": register,
            "data-def": def,
        },
        svg("title", "", title),
        svg("line", { class: classes("halo", fresh && "fresh"), ...span }),
        svg("line", { class: "bar", ...span }),
        readMarks(screenful, segment),
        start >> 2 >= screenful.positions[0] && defMark(screenful, segment),
    );
}

/**
 * The register's name, over its location if it has one.
 * @param {number} register
 * @param {number} bottom
 * @param {number} size
 */
function trackName(register, bottom, size) {
    const subject = viewer.subjects().some((id) => trace.related(id, register)) && "subject";
    const names = [register, snapshot.location(register)].filter(Boolean);
    return names.map((id, index) => {
        const style = classes("name", hueOf(register), index ? "location" : subject);
        const y = bottom - (names.length - 1 - index) * 0.72 * size;
        return svg(
            "text",
            { class: style, y, "data-register": id },
            shorten(trace.name(id), LONGEST_NAME),
        );
    });
}

/** @param {Screenful} screenful @param {LiveRange} range */
function segmentsOnScreen({ positions }, range) {
    const last = positions[positions.length - 1];
    return range.segments.filter(({ start, end }) => end > 4 * positions[0] && start >> 2 <= last);
}

/**
 * Thin lines beside the bar.
 * @param {Screenful} screenful
 * @param {number} register
 */
function laneLines(screenful, register) {
    const subranges = snapshot.ranges(register).slice(1, 1 + MOST_LANES);
    return subranges.flatMap((range, index) =>
        segmentsOnScreen(screenful, range).map(({ start, end, def }) => {
            const x = (DEF_RADIUS + (index + 0.8) * LANE_WIDTH) * screenful.size;
            const span = {
                x1: x,
                x2: x,
                y1: depthOf(screenful, start),
                y2: depthOf(screenful, end),
            };
            const title = svg("title", "", `lanes 0x${range.lanes.toString(16)}`);
            return svg("line", { class: `lane ${hueOf(register, def)}`, ...span }, title);
        }),
    );
}

/**
 * A name stands above the first bar, and again after each hole that has room.
 * @param {Screenful} screenful
 * @param {number} register
 */
function drawTrack(screenful, register) {
    const { positions, rowHeight, size } = screenful;
    const segments = segmentsOnScreen(screenful, snapshot.mainRange(register));
    const atTop = segments[0].start >> 2 <= positions[Math.min(1, positions.length - 1)];
    const names = segments.flatMap(({ start }, index) => {
        const top = depthOf(screenful, start);
        const room = index
            ? top - depthOf(screenful, segments[index - 1].end) >= 2 * rowHeight
            : !atTop;
        const clearance = (start & 3) === SLOT.block ? 0.2 : DEF_RADIUS + 0.22;
        return room ? trackName(register, top - clearance * size, size) : [];
    });
    return {
        heading: atTop ? trackName(register, 1.75 * size, size) : [],
        body: [
            ...laneLines(screenful, register),
            ...segments.map((each) => segmentBar(screenful, each)),
            ...names,
        ],
    };
}

/** @param {Screenful} screenful */
function callLines({ positions, rowHeight, width }) {
    return positions.map((position, row) => {
        const y = (row + 0.5) * rowHeight;
        return (
            Boolean(snapshot.lines[position]?.mask) &&
            svg("line", { class: "call", x2: width, y1: y, y2: y })
        );
    });
}

/** @param {number} register */
function widthNeeded(register) {
    const names = [register, snapshot.location(register)].map((id) => cellCount(trace.name(id)));
    const lanes = Math.min(snapshot.ranges(register).length - 1, MOST_LANES);
    const forName = Math.min(Math.max(...names), LONGEST_NAME) * NAME_CELL + 0.3;
    return Math.max(forName, NARROWEST_TRACK + 2 * lanes * LANE_WIDTH);
}

/**
 * The registers on screen, those that the reader cares most about first. The flags and the like are
 * shown only when asked for.
 * @param {number[]} positions
 * @param {Segment[]} segments
 */
function candidates(positions, segments) {
    const { cursor } = viewer;
    const live = new Set(segments.map(({ register }) => register));
    const named = [...positions]
        .sort((left, right) => Math.abs(left - cursor) - Math.abs(right - cursor))
        .flatMap((at) =>
            [snapshot.lines[at]?.writes ?? [], snapshot.lines[at]?.reads ?? []].flat(),
        );
    const others = [...named, ...live].filter(
        (id) => trace.registers[id].bank || trace.isVirtual(id),
    );
    const families = [...viewer.subjects(), ...others].map((id) => trace.family(id));
    return [...new Set(families)].filter((id) => live.has(id));
}

/**
 * Gives each register the first track that is free from the row of its name down to its last.
 * @param {Screenful} screenful
 * @param {number[]} registers
 * @param {number} count of tracks
 * @param {Map<number, number>} wishes
 */
function giveTracks(screenful, registers, count, wishes) {
    /** @type {number[][][]} by track, the top and bottom of each register in it */
    const tracks = Array.from({ length: count }, () => []);
    const given = new Map();
    const wishers = registers.filter((id) => wishes.has(id));
    for (const id of new Set([...wishers, ...registers])) {
        const segments = segmentsOnScreen(screenful, snapshot.mainRange(id));
        const top = depthOf(screenful, segments[0].start) - 1.9 * screenful.rowHeight;
        const bottom = depthOf(screenful, segments[segments.length - 1].end);
        const track = [wishes.get(id) ?? 0, ...tracks.keys()].find((each) =>
            tracks[each]?.every(([above, below]) => below <= top || bottom <= above),
        );
        if (track === undefined) continue;
        tracks[track].push([top, bottom]);
        given.set(id, track);
    }
    return given;
}

/** @param {Screenful} screenful @param {Segment[]} segments those on screen */
export function drawChart(screenful, segments) {
    const wanted = candidates(screenful.positions, segments);
    const room = screenful.width / screenful.size;
    const needed = Math.max(NARROWEST_TRACK, ...wanted.map((id) => widthNeeded(id)));
    const roomy = ROOMY_TRACKS.find((each) => each >= needed && each * wanted.length <= room);
    const count = Math.max(Math.floor(room / (roomy ?? needed)), 0);
    /** @type {(id: number) => number} */
    const start = (id) => segmentsOnScreen(screenful, snapshot.mainRange(id))[0].start;
    const downward = [...wanted].sort((left, right) => start(left) - start(right) || left - right);
    trackOf = giveTracks(screenful, downward, count, trackOf);
    if (trackOf.size < wanted.length) trackOf = giveTracks(screenful, wanted, count, new Map());
    const leftOut = wanted.length - trackOf.size;
    const drawn = downward.filter((id) => trackOf.has(id));
    const tracks = drawn.map((id) => {
        const x = Math.round((((trackOf.get(id) ?? 0) + 0.5) * screenful.width) / count);
        return { place: { transform: `translate(${x})` }, ...drawTrack(screenful, id) };
    });
    const lit = drawn.some((id) => viewer.isSelected(id));
    byId("chart").classList.toggle("has-selection", lit);
    fill(
        byId("chart"),
        callLines(screenful),
        tracks.map(({ place, body }) => svg("g", place, body)),
    );
    fill(
        byId("chart-heading"),
        tracks.map(({ place, heading }) => svg("g", place, heading)),
    );
    fill(byId("left-out"), leftOut > 0 && `${leftOut} more not drawn`);
}
