// Lists the text on a page that a reader cannot read whole. Playwright calls this function.
() => {
  const SLACK_PX = 1.5;
  const faults = new Set();
  const report = (fault, text) => faults.add(`${fault}: ${text.trim().slice(0, 80)}`);
  const isShown = (element) => element.checkVisibility({ opacityProperty: true, visibilityProperty: true });
  const outAcross = (box, frame) => box.left < frame.left - SLACK_PX || box.right > frame.right + SLACK_PX;
  // A line of text has empty room above and below its letters.
  const outDown = (box, frame) => box.top < frame.top - box.height / 5 || box.bottom > frame.bottom + box.height / 5;

  // What the user can scroll to is not cut off. A grid scrolls its headings from a script.
  function isCut(box, element) {
    let [across, down] = [true, true];
    for (let outer = element; outer && (across || down); outer = outer.parentElement) {
      const style = getComputedStyle(outer);
      if (style.display === "inline" || style.display === "contents") continue;
      const frame = outer.getBoundingClientRect();
      if (frame.width <= 1) return false; // for screen readers only
      if (across && style.textOverflow === "ellipsis" && style.overflowX !== "visible" &&
        box.width > frame.width - parseFloat(style.paddingLeft) - parseFloat(style.paddingRight) + 0.1) return true;
      if (outer.matches(".ag-header-viewport, .ag-viewport")) across = false;
      if (across && (/hidden|clip/.test(style.overflowX) || outer.matches(".panel, .stat, #page")) && outAcross(box, frame)) return true;
      if (down && /hidden|clip/.test(style.overflowY) && outDown(box, frame)) return true;
      across &&= !/auto|scroll/.test(style.overflowX);
      down &&= !/auto|scroll/.test(style.overflowY);
    }
    return false;
  }

  const texts = document.createTreeWalker(document.querySelector(".shell"), NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) {
    const { textContent: text, parentElement: element } = texts.currentNode;
    if (!text.trim() || element.closest("option, textarea, style, title") || !isShown(element)) continue;
    if (/\S…/.test(text) && !/^\p{L}+ing\b/u.test(text) && !element.closest("button, .button")) report("shortened", text);
    if (element.closest("svg")) continue;
    const range = document.createRange();
    range.selectNodeContents(texts.currentNode);
    if ([...range.getClientRects()].some((box) => box.width && isCut(box, element))) report("cut off", text);
    for (const word of text.matchAll(/\p{L}{2,20}/gu)) {
      range.setStart(texts.currentNode, word.index);
      range.setEnd(texts.currentNode, word.index + word[0].length);
      const lines = new Set([...range.getClientRects()].map((box) => box.top));
      if (lines.size > 1) report("broken across lines", word[0]);
    }
  }

  const ruler = document.createElement("canvas").getContext("2d");
  for (const box of document.querySelectorAll("select, input:is([type=text], [type=number], :not([type]))")) {
    const style = getComputedStyle(box);
    if (!isShown(box) || style.appearance === "base-select") continue;
    const text = box.selectedOptions ? (box.selectedOptions[0]?.text ?? "") : box.value || box.placeholder;
    ruler.font = `${style.fontWeight} ${style.fontSize} ${style.fontFamily}`;
    const room = box.clientWidth - parseFloat(style.paddingLeft) - parseFloat(style.paddingRight);
    if (ruler.measureText(text).width > room + SLACK_PX) report("too long for its box", text);
  }

  for (const plot of document.querySelectorAll("#page .js-plotly-plot")) {
    if (!isShown(plot)) continue;
    const frame = plot.getBoundingClientRect();
    const upright = [];
    for (const label of plot.querySelectorAll(".main-svg text")) {
      const text = label.textContent;
      if (!text.trim() || label.closest(".hoverlayer, .scatterlayer")) continue;
      if (!isShown(label) || getComputedStyle(label).display === "none") {
        if (label.closest("[class$=tick]") && /\p{L}{4}/u.test(text)) report("hidden in a figure", text);
        continue;
      }
      const box = label.getBoundingClientRect();
      if (outAcross(box, frame) || outDown(box, frame)) report("cut off in a figure", text);
      const { a, b } = label.getCTM();
      if (Math.abs(a * b) < 0.05) upright.push({ box, text });
    }
    for (const [at, { box, text }] of upright.entries()) {
      const under = upright.slice(0, at).find(({ box: other }) =>
        Math.min(box.right, other.right) - Math.max(box.left, other.left) > 3 &&
        Math.min(box.bottom, other.bottom) - Math.max(box.top, other.top) > 4);
      if (under) report("overlapping in a figure", `${under.text} / ${text}`);
    }
  }
  return [...faults];
}
