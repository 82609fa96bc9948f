// Making and measuring SVG.

/** @typedef {{ width: number, height: number }} Size */

/** Journals ask for these. Liberation Sans has the same widths. */
export const PAPER_FONT = "Arial, Helvetica, 'Liberation Sans', sans-serif";

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number>} attributes
 * @param {(Node | string)[]} children
 */
export function svg(tag, attributes = {}, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, `${value}`);
  element.append(...children);
  return element;
}

/** @param {Element} root */
export const markupOf = (root) => new XMLSerializer().serializeToString(root);

/** @param {Element} root */
export const svgFile = (root) => new Blob([markupOf(root)], { type: "image/svg+xml" });

/**
 * The browser measures only what is on the page. There, `root` has its corner at 0, 0.
 * @template Result
 * @param {SVGSVGElement} root
 * @param {() => Result | Promise<Result>} measure
 */
export async function whileOnPage(root, measure) {
  const host = document.body.appendChild(document.createElement("div"));
  host.className = "measuring";
  host.append(root);
  try {
    return await measure();
  } finally {
    host.remove();
  }
}
