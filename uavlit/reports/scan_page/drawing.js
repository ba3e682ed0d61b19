// What the page's parts share: elements, units, colours and axes.

const LINK_COLORS = ["#ff9f43", "#ff6ec7", "#ffe14d", "#8cf06b", "#c49bff", "#ff6b6b", "#6bb8ff", "#e0b98a"];
const NO_LINK_COLOR = "#dfe6f2";
const FONT = '11px system-ui, "Liberation Sans", sans-serif';

const byId = (id) => document.getElementById(id);
const colorOf = (link) => (link === null ? NO_LINK_COLOR : LINK_COLORS[link % LINK_COLORS.length]);
const clamp = (value, low, high) => Math.min(high, Math.max(low, value));
const count = (number) => number.toLocaleString("en");
const extent = (values) => [Math.min(...values), Math.max(...values)]; // a page holds too few to overflow the stack

// Strings among the children become text nodes, never markup.
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function facts(pairs) {
  const known = pairs.filter(([, value]) => value);
  return known.map(([name, value]) => element("div", {}, element("dt", {}, name), element("dd", {}, value)));
}

function unitFor(value, base) {
  const prefixes = base === "s" ? [[1, ""], [1e-3, "m"], [1e-6, "µ"]] : [[1e6, "M"], [1e3, "k"], [1, ""]];
  const [size, prefix] = prefixes.find(([size]) => Math.abs(value) >= size) ?? prefixes.at(-1);
  return { size, name: prefix + base };
}

function withUnit(value, base, digits = 4) {
  const unit = unitFor(value, base);
  return `${Number((value / unit.size).toPrecision(digits))} ${unit.name}`;
}

// Round values within `span`, about `wanted` of them, each with its label.
function ticks([low, high], wanted, base) {
  const unit = base === "dB" ? { size: 1, name: base } : unitFor(Math.max(-low, high), base);
  const rough = (high - low) / unit.size / Math.max(wanted, 2);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((multiple) => multiple * power >= rough * 0.8);
  const decimals = clamp(Math.ceil(-Math.log10(step) - 1e-9), 0, 12);
  const first = Math.ceil(low / unit.size / step);
  const length = clamp(Math.floor(high / unit.size / step) - first + 1, 0, 50) || 0;
  const values = Array.from({ length }, (_, index) => (first + index) * step);
  return values.map((value) => [value * unit.size, `${value.toFixed(decimals)} ${unit.name}`]);
}

// Clear a canvas and draw its axes, for a context clipped to them and the maps from values to pixels.
function axes(canvas, times, values, base, { timeLabels = true } = {}) {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight];
  Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
  const context = canvas.getContext("2d");
  context.scale(devicePixelRatio, devicePixelRatio);
  context.font = FONT;
  const marks = ticks(values, Math.max(4, height / 45), base);
  const left = Math.max(64, ...marks.map(([, label]) => context.measureText(label).width + 8));
  const [right, top, bottom] = [width - 2, 6, height - (timeLabels ? 20 : 4)];
  const x = (time) => left + ((time - times[0]) / (times[1] - times[0])) * (right - left);
  const y = (value) => bottom - ((value - values[0]) / (values[1] - values[0])) * (bottom - top);
  const fill = (color, draw) => Object.assign(context, { fillStyle: color }) && draw();

  fill("#080b14", () => context.fillRect(left, top, right - left, bottom - top));
  Object.assign(context, { textAlign: "right", textBaseline: "middle" });
  for (const [value, label] of marks) {
    fill("#93a0b6", () => context.fillText(label, left - 6, y(value)));
    fill("#1c2535", () => context.fillRect(left - 3, y(value), right - left + 3, 1));
  }
  context.textAlign = "center";
  for (const [time, label] of ticks(times, Math.max(4, width / 110), "s")) {
    const fits = x(time) + context.measureText(label).width / 2 <= width;
    if (timeLabels && fits) fill("#93a0b6", () => context.fillText(label, x(time), bottom + 13));
    fill("#1c2535", () => context.fillRect(x(time), top, 1, bottom - top + 3));
  }
  context.beginPath();
  context.rect(left, top, right - left, bottom - top);
  context.clip();
  return { context, x, y, left, right, top, bottom };
}
