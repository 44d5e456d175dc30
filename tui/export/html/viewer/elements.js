// Builds the page's elements. Text only ever becomes a text node or an attribute, never markup.

// Control characters, and those that would reorder the text around them.
const UNPRINTABLE = /(?![\t\n])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu;

/** @param {string} text */
export function printable(text) {
    return text.replace(UNPRINTABLE, "\ufffd");
}

/**
 * Replaces the children. Those that are false or missing are left out.
 * @template {Element} T
 * @param {T} parent
 * @param {(Child | Child[])[]} children
 */
export function fill(parent, ...children) {
    parent.replaceChildren();
    for (const child of children.flat()) {
        if (child instanceof Node) parent.append(child);
        else if (child || child === 0) parent.append(printable(String(child)));
    }
    return parent;
}

/**
 * @template {Element} T
 * @param {T} element
 * @param {Attributes | string} attributes a string is the class
 */
function withAttributes(element, attributes) {
    const all = typeof attributes === "string" ? { class: attributes } : attributes;
    for (const [name, value] of Object.entries(all))
        if (value || value === 0) element.setAttribute(name, printable(String(value)));
    return element;
}

/**
 * @type {(tag: string, attributes: Attributes | string, ...children: (Child | Child[])[]) =>
 *     HTMLElement}
 */
export function html(tag, attributes, ...children) {
    return fill(withAttributes(document.createElement(tag), attributes), ...children);
}

/**
 * @type {(tag: string, attributes: Attributes | string, ...children: (Child | Child[])[]) =>
 *     SVGElement}
 */
export function svg(tag, attributes, ...children) {
    const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
    return fill(withAttributes(element, attributes), ...children);
}

/** Says how many a list leaves out, if any. @param {number} count @param {string} things */
export function andMore(count, things) {
    return count > 0 && html("p", "facts", `and ${count} more ${things}`);
}

/** @param {(string | false | undefined)[]} names */
export function classes(...names) {
    return names.filter(Boolean).join(" ");
}

/** @param {string} id */
export function byId(id) {
    return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** Upright or on its side, as in frame.css. */
export function onPhone() {
    return matchMedia("(max-width: 600px), (max-height: 480px)").matches;
}

/** The size of the page's text in pixels, which drawings are measured in. */
export function textSize() {
    return parseFloat(getComputedStyle(document.documentElement).fontSize);
}

/** In the cells of a monospace font, where East Asian characters take two. @param {string} text */
export function cellCount(text) {
    return [...text].reduce((sum, character) => sum + (character >= "\u2e80" ? 2 : 1), 0);
}

/** @param {string} text @param {number} cells */
export function shorten(text, cells) {
    if (cellCount(text) <= cells) return text;
    const kept = [...text].slice(0, cells);
    while (kept.length && cellCount(kept.join("")) >= cells) kept.pop();
    return `${kept.join("")}…`;
}

/** @param {number} value @param {number} low @param {number} high */
export function clamp(value, low, high) {
    return Math.max(low, Math.min(value, high));
}

/**
 * How many items come before the first that fails the test, which all later ones must fail too.
 * @template T
 * @param {ArrayLike<T>} items
 * @param {(item: T) => boolean} test
 */
export function countWhile(items, test) {
    let low = 0;
    for (let high = items.length; low < high;) {
        const middle = (low + high) >> 1;
        if (test(items[middle])) low = middle + 1;
        else high = middle;
    }
    return low;
}

/** @template K, V @param {Map<K, V[]>} lists @param {K} key @param {V} item */
export function addToList(lists, key, item) {
    const list = lists.get(key);
    if (list) list.push(item);
    else lists.set(key, [item]);
}

/**
 * Scrolls a pane as little as shows the element, if there is one.
 * @param {Element} pane
 * @param {Element | null} element
 */
export function reveal(pane, element) {
    if (!element) return;
    const outer = pane.getBoundingClientRect();
    const inner = element.getBoundingClientRect();
    if (inner.top < outer.top || inner.bottom > outer.bottom)
        pane.scrollTop += inner.top - outer.top - Math.max(0, outer.height - inner.height) / 2;
    if (inner.width < outer.width && (inner.left < outer.left || inner.right > outer.right))
        pane.scrollLeft += inner.left - outer.left - Math.max(0, outer.width - inner.width) / 2;
}
