// Shares the chart's columns among the registers that are live on screen.
import { cellCount, countWhile } from "./elements.js";
/** @import { Screenful } from "./listing.js" */
/** @import { Viewer } from "./viewer.js" */

/**
 * A register's stay in a track, from the row above it that holds its name to its last row.
 * @typedef {{register: number, first: number, last: number, track: number}} Stint
 */

export const LONGEST_NAME = 9;
export const NAME_CELL = 0.45; // these are in units of the text's size
export const LANE_WIDTH = 0.26;
export const MOST_LANES = 8;
const NARROWEST_TRACK = 1.55;
const WIDEST_TRACK = 3.8;

/** @type {Map<number, number>} each register's track when last drawn, which it keeps if it can */
let previousTracks = new Map();

/**
 * Those that the reader cares most about come first.
 * @param {Viewer} viewer
 * @param {number[]} positions
 * @param {Segment[]} segments
 */
function candidates(viewer, positions, segments) {
    const { trace, snapshot } = viewer;
    const live = new Set(segments.map(({ register }) => register));
    const nearestFirst = [...positions].sort(
        (left, right) => Math.abs(left - viewer.cursor) - Math.abs(right - viewer.cursor),
    );
    const named = nearestFirst.flatMap((at) => [
        ...(snapshot.lines[at]?.writes ?? []),
        ...(snapshot.lines[at]?.reads ?? []),
    ]);
    // The flags and the like are shown only when asked for.
    const others = [...named, ...[...live].sort((left, right) => left - right)].filter(
        (id) => trace.registers[id].bank || trace.isVirtual(id),
    );
    const families = [...viewer.subjects(), ...others].map((id) => trace.family(id));
    return [...new Set(families)].filter((id) => live.has(id));
}

/** @param {Viewer} viewer @param {number} register */
function widthNeeded({ trace, snapshot }, register) {
    const names = [register, snapshot.location(register)].map((id) => cellCount(trace.name(id)));
    const lanes = Math.min(snapshot.ranges(register).length - 1, MOST_LANES);
    const forName = Math.min(Math.max(...names), LONGEST_NAME) * NAME_CELL + 0.3;
    return Math.max(forName, NARROWEST_TRACK + 2 * lanes * LANE_WIDTH);
}

/** @param {Viewer} viewer @param {number[]} positions @param {number} register @returns {Stint} */
function stintOf({ snapshot }, positions, register) {
    const shown = snapshot
        .mainRange(register)
        .segments.filter(
            ({ start, end }) =>
                end > 4 * positions[0] && start >> 2 <= positions[positions.length - 1],
        );
    const first = countWhile(positions, (at) => at < shown[0].start >> 2) - 1;
    const last = countWhile(positions, (at) => 4 * at < shown[shown.length - 1].end) - 1;
    return { register, first, last, track: -1 };
}

/**
 * @param {Stint[]} stints from the top down
 * @param {number} count
 * @param {Map<number, number>} wishes
 * @param {boolean} spread whether an unused track is best
 */
function placeStints(stints, count, wishes, spread) {
    /** @type {Stint[][]} */
    const tracks = Array.from({ length: count }, () => []);
    /** @type {(stint: Stint, track: Stint[] | undefined) => boolean} */
    const fits = (stint, track) =>
        Boolean(track?.every(({ first, last }) => last < stint.first || stint.last < first));
    for (const stint of stints) {
        const wish = wishes.get(stint.register) ?? -1;
        stint.track = fits(stint, tracks[wish]) && !(spread && tracks[wish].length) ? wish : -1;
        tracks[stint.track]?.push(stint);
    }
    for (const stint of stints.filter(({ track }) => track < 0)) {
        stint.track = tracks.findIndex((track) => (spread ? !track.length : fits(stint, track)));
        tracks[stint.track]?.push(stint);
    }
    return stints.every(({ track }) => track >= 0);
}

/** @param {Viewer} viewer @param {Screenful} screenful @param {Segment[]} segments */
export function arrangeTracks(viewer, { positions, size, width }, segments) {
    const room = width / size;
    const wanted = candidates(viewer, positions, segments);
    /** @type {Stint[]} */
    const stints = [];
    /** How many tracks are taken in each row, from the one above the screen. */
    const load = new Array(positions.length + 1).fill(0);
    let trackWidth = NARROWEST_TRACK;
    for (const register of wanted) {
        const stint = stintOf(viewer, positions, register);
        const widened = Math.max(trackWidth, widthNeeded(viewer, register));
        const taken = load.slice(stint.first + 1, stint.last + 2).map((count) => count + 1);
        if (Math.max(...load, ...taken) * widened > room) continue;
        load.splice(stint.first + 1, taken.length, ...taken);
        trackWidth = widened;
        stints.push(stint);
    }
    stints.sort(
        (left, right) =>
            left.first - right.first || right.last - left.last || left.register - right.register,
    );

    // A track each is the easiest to read. Widths come in few sizes, so that they seldom change.
    const roomy = [WIDEST_TRACK, 3, 2.4].find(
        (each) => each >= trackWidth && each * stints.length <= room,
    );
    const count = Math.floor(room / (roomy ?? trackWidth));
    const spread = stints.length <= count;
    // From the top down and with no old places to keep, they always fit: it is linear scan.
    if (!placeStints(stints, count, previousTracks, spread))
        placeStints(stints, count, new Map(), spread);
    previousTracks = new Map(stints.map(({ register, track }) => [register, track]));
    return {
        stints,
        trackWidth: width / Math.max(count, 1),
        leftOut: wanted.length - stints.length,
    };
}
