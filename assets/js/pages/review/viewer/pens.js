// Figures are drawn with a pen: on a canvas for the screen, and as SVG for a download.
import { svg } from "../../../saving/svg.js";

/** @typedef {{ x: number, y: number, width: number, height: number }} Box */
/** @typedef {{ colour: string, width?: number, dash?: number[] }} Stroke Without a width, a hairline. */
/** @typedef {{ colour: string, align?: "left" | "center" | "right", bold?: boolean, turn?: number }} Lettering */
/** @typedef {CanvasPen | SvgPen} Pen */
/** @typedef {Record<"ink" | "soft" | "grid" | "surface" | "accent" | "info" | "warning", string>} Colours */

const FONT_PX = 10.5;
const FAMILY = "Inter, system-ui, sans-serif";

/** @param {boolean | undefined} bold */
const fontOf = (bold) => `${bold ? 650 : 400} ${FONT_PX}px ${FAMILY}`;

/** @param {HTMLCanvasElement} canvas */
export const contextOf = (canvas) =>
  /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));

const ruler = contextOf(document.createElement("canvas"));
ruler.font = fontOf(true);

/** @param {string} text */
export const widthOf = (text) => ruler.measureText(text).width;

/**
 * @param {Element} element
 * @returns {Colours}
 */
export function coloursOf(element) {
  const style = getComputedStyle(element);
  const names = ["ink", "soft", "grid", "surface", "accent", "info", "warning"];
  const pairs = names.map((name) => [name, style.getPropertyValue(`--${name}`)]);
  return Object.fromEntries(pairs);
}

export class CanvasPen {
  /** Setting a font is slow, so it is done only when it changes. */
  font = "";

  /**
   * Clears the canvas.
   * @param {HTMLCanvasElement} canvas
   * @param {{ width: number, height: number }} size
   * @param {number} density Pixels for each unit.
   */
  constructor(canvas, { width, height }, density = devicePixelRatio) {
    const [across, down] = [Math.round(width * density), Math.round(height * density)];
    if (canvas.width !== across || canvas.height !== down) {
      Object.assign(canvas, { width: across, height: down });
    }
    this.density = density;
    this.context = contextOf(canvas);
    this.context.setTransform(density, 0, 0, density, 0, 0);
    this.context.clearRect(0, 0, width + 1, height + 1);
    this.context.textBaseline = "middle";
  }

  /** @param {number[]} points */
  #trace(points) {
    const { context } = this;
    context.beginPath();
    let isDown = false;
    for (let at = 0; at < points.length; at += 2) {
      const isKnown = Number.isFinite(points[at + 1]);
      if (isKnown && isDown) context.lineTo(points[at], points[at + 1]);
      else if (isKnown) context.moveTo(points[at], points[at + 1]);
      isDown = isKnown;
    }
  }

  /**
   * @param {number[]} points x, y, x, y and so on. A y that is NaN breaks the line.
   * @param {Stroke} stroke
   */
  line(points, { colour, width, dash = [] }) {
    this.#trace(points);
    this.context.strokeStyle = colour;
    // A line of one pixel is drawn many times faster than a wider one.
    this.context.lineWidth = width ?? 1 / this.density;
    this.context.setLineDash(dash);
    this.context.stroke();
  }

  /**
   * @param {number[]} points
   * @param {string} colour
   */
  area(points, colour, opacity = 1) {
    this.#trace(points);
    this.context.fillStyle = colour;
    this.context.globalAlpha = opacity;
    this.context.fill();
    this.context.globalAlpha = 1;
  }

  /**
   * @param {string} text
   * @param {number} x
   * @param {number} y The middle of the letters.
   * @param {Lettering} lettering
   */
  text(text, x, y, { colour, align = "left", bold, turn }) {
    const { context } = this;
    if (this.font !== fontOf(bold)) context.font = this.font = fontOf(bold);
    context.fillStyle = colour;
    context.textAlign = align;
    if (!turn) return context.fillText(text, x, y);
    context.save();
    context.translate(x, y);
    context.rotate((turn * Math.PI) / 180);
    context.fillText(text, 0, 0);
    context.restore();
  }

  /**
   * @param {HTMLCanvasElement} picture
   * @param {Box} box
   */
  image(picture, { x, y, width, height }) {
    this.context.drawImage(picture, x, y, width, height);
  }

  /**
   * @param {Box} box
   * @param {() => void} draw
   */
  within({ x, y, width, height }, draw) {
    this.context.save();
    this.context.beginPath();
    // A clip that cuts through pixels makes everything inside it slow to draw.
    const [left, top, right, bottom] = [x, y, x + width, y + height].map(
      (edge) => Math.round(edge * this.density) / this.density,
    );
    this.context.rect(left, top, right - left, bottom - top);
    this.context.clip();
    draw();
    this.context.restore();
    this.font = "";
  }
}

/** @param {number[]} points */
function outline(points) {
  let path = "";
  for (let at = 0; at < points.length; at += 2) {
    if (!Number.isFinite(points[at + 1])) continue;
    const move = Number.isFinite(points[at - 1]) ? "L" : "M";
    path += `${move}${points[at].toFixed(2)} ${points[at + 1].toFixed(2)}`;
  }
  return path;
}

/** It has the methods of CanvasPen. */
export class SvgPen {
  density = 3;
  root = svg("svg", { style: `font-size:${FONT_PX}px` });
  /** @type {Element} */
  parent = this.root;
  clips = 0;

  /**
   * @param {keyof SVGElementTagNameMap} tag
   * @param {Record<string, string | number>} attributes
   */
  #add(tag, attributes) {
    return this.parent.appendChild(svg(tag, attributes));
  }

  /** @type {CanvasPen["line"]} */
  line(points, { colour, width = 0.6, dash = [] }) {
    const look = {
      stroke: colour,
      "stroke-width": width,
      "stroke-dasharray": dash.join(" ") || "none",
    };
    this.#add("path", { d: outline(points), fill: "none", "stroke-linejoin": "round", ...look });
  }

  /** @type {CanvasPen["area"]} */
  area(points, colour, opacity = 1) {
    this.#add("path", { d: outline(points), fill: colour, opacity });
  }

  /** @type {CanvasPen["text"]} */
  text(text, x, y, { colour, align = "left", bold, turn = 0 }) {
    this.#add("text", {
      transform: `translate(${x} ${y}) rotate(${turn})`,
      dy: "0.35em",
      fill: colour,
      "font-weight": bold ? 650 : 400,
      "text-anchor": { left: "start", center: "middle", right: "end" }[align],
    }).textContent = text;
  }

  /** @type {CanvasPen["image"]} */
  image(picture, box) {
    this.#add("image", { ...box, href: picture.toDataURL(), preserveAspectRatio: "none" });
  }

  /** @type {CanvasPen["within"]} */
  within(box, draw) {
    const outer = this.parent;
    const id = `clip-${this.clips++}`;
    this.#add("clipPath", { id }).append(svg("rect", box));
    this.parent = this.#add("g", { "clip-path": `url(#${id})` });
    draw();
    this.parent = outer;
  }
}

/** @param {Box} box */
export function corners({ x, y, width, height }) {
  return [x, y, x + width, y, x + width, y + height, x, y + height];
}
