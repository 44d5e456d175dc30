// Lays a directed graph out in layers, so that only an edge that closes a cycle goes up.

/**
 * A block, or a bend where an edge crosses a layer.
 * @typedef {{width: number, layer: number, x: number, above: Vertex[], below: Vertex[]}} Vertex
 * @typedef {{from: number, to: number, back: boolean, path: Vertex[]}} Route `path` runs downward
 */

const SWEEPS = 6;

/**
 * Reverse postorder, by a search that keeps its own stack.
 * @param {Map<number, number[]>} successors
 */
function reversePostorder(successors) {
    const seen = new Set();
    const order = [];
    for (const root of successors.keys()) {
        const finished = [];
        const stack = seen.has(root) ? [] : [root];
        while (stack.length) {
            const top = stack[stack.length - 1];
            seen.add(top);
            const next = successors.get(top)?.find((id) => !seen.has(id));
            if (next === undefined) finished.push(...stack.splice(-1));
            else stack.push(next);
        }
        order.unshift(...finished.reverse());
    }
    return order;
}

/**
 * Moves each vertex toward its neighbours in the next layer, keeping them apart.
 * @param {Vertex[]} layer
 * @param {"above" | "below"} side
 * @param {number} gap
 */
function settleLayer(layer, side, gap) {
    for (const vertex of layer)
        if (vertex[side].length)
            vertex.x = vertex[side].reduce((sum, { x }) => sum + x, 0) / vertex[side].length;
    layer.sort((left, right) => left.x - right.x);
    let pushed = 0;
    layer.forEach((vertex, index) => {
        const left = layer[index - 1];
        const least = left ? left.x + (left.width + vertex.width) / 2 + gap : -Infinity;
        pushed += Math.max(least - vertex.x, 0);
        vertex.x = Math.max(vertex.x, least);
    });
    for (const vertex of layer) vertex.x -= pushed / layer.length;
}

/**
 * @param {Map<number, number[]>} successors the entry first
 * @param {(id: number) => number} widthOf
 * @param {number} gap
 */
export function layOut(successors, widthOf, gap) {
    const order = reversePostorder(successors);
    /** @type {Vertex[][]} */
    const layers = [];
    /** @type {(layer: number, width: number) => Vertex} */
    const addVertex = (layer, width) => {
        const vertex = { width, layer, x: (layers[layer] ??= []).length, above: [], below: [] };
        layers[layer].push(vertex);
        return vertex;
    };
    /** @type {Vertex[]} by id */
    const vertices = [];
    for (const id of order) {
        const earlier = order.filter(
            (other) => vertices[other] && successors.get(other)?.includes(id),
        );
        vertices[id] = addVertex(
            Math.max(-1, ...earlier.map((other) => vertices[other].layer)) + 1,
            widthOf(id),
        );
    }
    /** @type {Route[]} */
    const routes = order.flatMap((from) =>
        (successors.get(from) ?? []).map((to) => {
            const back = vertices[to].layer <= vertices[from].layer;
            const [top, bottom] = back
                ? [vertices[to], vertices[from]]
                : [vertices[from], vertices[to]];
            const path = [top];
            for (let layer = top.layer + 1; layer <= bottom.layer; layer++) {
                const next = layer === bottom.layer ? bottom : addVertex(layer, 0);
                next.above.push(path[path.length - 1]);
                path[path.length - 1].below.push(next);
                path.push(next);
            }
            return { from, to, back, path };
        }),
    );
    for (let sweep = 0; sweep < SWEEPS; sweep++) {
        for (const layer of [...layers].reverse()) settleLayer(layer, "below", gap);
        for (const layer of layers) settleLayer(layer, "above", gap);
    }
    const all = layers.flat();
    const left = Math.min(...all.map(({ x, width }) => x - width / 2));
    for (const vertex of all) vertex.x -= left;
    return {
        vertices,
        routes,
        layerCount: layers.length,
        width: Math.max(...all.map(({ x, width }) => x + width / 2)),
    };
}
