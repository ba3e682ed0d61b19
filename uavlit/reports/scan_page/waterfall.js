// The spectrogram and its boxes, with zoom and pan.

const SHADES = [[8, 11, 20], [20, 30, 68], [28, 72, 122], [34, 130, 150], [112, 200, 182], [232, 250, 236]];
const MOST_LABELS = 60;

// Turn the greys of a canvas into the waterfall's colours.
function tint(canvas) {
  const table = new Uint8Array(256 * 4).fill(255);
  for (let grey = 0; grey < 256; grey++) {
    const place = (grey / 256) * (SHADES.length - 1);
    const [from, to] = SHADES.slice(Math.floor(place));
    table.set(from.map((value, channel) => value + (to[channel] - value) * (place % 1)), grey * 4);
  }
  const context = canvas.getContext("2d");
  const image = context.getImageData(0, 0, canvas.width, canvas.height);
  const [pixels, colors] = [new Uint32Array(image.data.buffer), new Uint32Array(table.buffer)];
  for (let index = 0; index < pixels.length; index++) pixels[index] = colors[image.data[index * 4]];
  context.putImageData(image, 0, 0);
}

// The picture at half its width, keeping peaks: a browser's own scaling would wash out short bursts.
function halved(canvas) {
  const half = element("canvas", { width: Math.ceil(canvas.width / 2), height: canvas.height });
  const context = Object.assign(half.getContext("2d"), { imageSmoothingEnabled: false, globalCompositeOperation: "lighten" });
  for (const shift of [-0.25, 0.25]) context.drawImage(canvas, shift, 0, canvas.width / 2, canvas.height);
  return half;
}

class Waterfall {
  constructor(canvas) {
    this.canvas = canvas;
    canvas.addEventListener("wheel", (event) => this.onWheel(event), { passive: false });
    canvas.onpointerdown = (event) => canvas.setPointerCapture(event.pointerId);
    canvas.onpointermove = (event) => (event.buttons ? this.onDrag(event) : this.onHover(event));
    canvas.onpointerleave = () => (byId("tip").hidden = true);
    canvas.ondblclick = byId("reset").onclick = () => this.look(this.whole.times, this.whole.band);
    byId("zoom-in").onclick = () => this.zoom(0.5, 1);
    byId("zoom-out").onclick = () => this.zoom(2, 2);
    byId("boxes").onchange = () => this.draw();
    const scale = byId("scale").getContext("2d");
    for (let grey = 0; grey < 256; grey++) Object.assign(scale, { fillStyle: `rgb(${grey} 0 0)` }).fillRect(grey, 0, 1, 1);
    tint(byId("scale"));
  }

  // `onDraw` is told the span of time that is shown.
  show(sheet, onDraw) {
    Object.assign(this, { sheet, onDraw, pictures: [], chosen: null, emissions: sheet.emissions });
    this.whole = { times: [0, sheet.duration_s], band: extent(sheet.segments.flatMap((segment) => segment.slice(2))) };
    byId("floor").textContent = sheet.picture.span_db[0].toFixed(0);
    byId("peak").textContent = `${sheet.picture.span_db[1].toFixed(0)} dBFS`;
    this.look(this.whole.times, this.whole.band);
    const image = element("img", { src: sheet.picture.source });
    image.onload = () => {
      if (this.sheet !== sheet) return;
      this.pictures = [element("canvas", { width: image.width, height: image.height })];
      this.pictures[0].getContext("2d").drawImage(image, 0, 0);
      tint(this.pictures[0]);
      while (this.pictures.at(-1).width > 512) this.pictures.push(halved(this.pictures.at(-1)));
      this.draw();
    };
  }

  // Show these spans, or the nearest ones within the recording.
  look(times, band) {
    const within = ([low, high], [least, most], narrowest) => {
      const size = clamp(high - low, narrowest, most - least);
      const start = clamp((low + high - size) / 2, least, most - size);
      return [start, start + size];
    };
    this.times = within(times, this.whole.times, 16 / this.sheet.sample_rate_hz);
    this.band = within(band, this.whole.band, this.sheet.sample_rate_hz / 4096);
    this.draw();
  }

  choose(emission) {
    this.chosen = emission;
    const margin = Math.max(emission.duration_s, 30 * this.sheet.picture.column_s);
    const room = Math.max(emission.bandwidth_hz, this.sheet.sample_rate_hz / 8);
    this.look([emission.start_s - margin, emission.end_s + margin], [emission.low_hz - room, emission.high_hz + room]);
    this.canvas.scrollIntoView({ block: "nearest", behavior: "smooth" });
  }

  // Scale the spans about a point, given as shares of the plot's width and height.
  zoom(timeFactor, bandFactor, [across, up] = [0.5, 0.5]) {
    const scaled = ([low, high], factor, share) => {
      const fixed = low + share * (high - low);
      return [fixed + (low - fixed) * factor, fixed + (high - fixed) * factor];
    };
    this.look(scaled(this.times, timeFactor, across), scaled(this.band, bandFactor, up));
  }

  onWheel(event) {
    event.preventDefault();
    const { left, right, top, bottom } = this.plot;
    const factor = Math.exp(clamp((event.deltaY || event.deltaX) * (event.deltaMode ? 30 : 1), -200, 200) / 400);
    const point = [(event.offsetX - left) / (right - left), (bottom - event.offsetY) / (bottom - top)];
    this.zoom(event.shiftKey ? 1 : factor, event.shiftKey ? factor : 1, point);
  }

  onDrag(event) {
    const { left, right, top, bottom } = this.plot;
    const moved = ([low, high], share) => [low + share * (high - low), high + share * (high - low)];
    this.look(moved(this.times, -event.movementX / (right - left)), moved(this.band, event.movementY / (bottom - top)));
  }

  onHover({ offsetX, offsetY, clientX, clientY }) {
    const { x, y } = this.plot;
    const near = (value, low, high) => value >= low - 3 && value <= high + 3;
    const under = this.emissions.filter((e) => near(offsetX, x(e.start_s), x(e.end_s)) && near(offsetY, y(e.high_hz), y(e.low_hz)));
    const [e] = under.sort((a, b) => a.duration_s * a.bandwidth_hz - b.duration_s * b.bandwidth_hz);
    const tip = Object.assign(byId("tip"), { hidden: !e });
    if (!e) return;
    tip.textContent = [
      `${e.label}, confidence ${e.confidence}   ${e.link_name}`,
      `${withUnit(e.duration_s, "s")} from ${withUnit(e.start_s, "s", 7)}`,
      `${withUnit(e.bandwidth_hz, "Hz", 3)} at ${withUnit(e.center_hz, "Hz", 7)}`,
      `${e.power_db} dBFS, SNR ${e.snr_db} dB`,
    ].join("\n");
    Object.assign(tip.style, { left: `${Math.min(clientX + 14, innerWidth - tip.offsetWidth - 20)}px`, top: `${clientY + 14}px` });
  }

  draw() {
    this.plot = axes(this.canvas, this.times, this.band, "Hz");
    if (this.pictures.length) this.drawPicture();
    if (byId("boxes").checked) this.drawBoxes();
    this.onDraw(this.times);
  }

  drawPicture() {
    const { context, x, y, left, right } = this.plot;
    const columnsAPixel = (this.times[1] - this.times[0]) / this.sheet.picture.column_s / (right - left) / devicePixelRatio;
    const level = clamp(Math.round(Math.log2(columnsAPixel)), 0, this.pictures.length - 1);
    const [picture, column_s] = [this.pictures[level], this.sheet.picture.column_s * 2 ** level];
    context.imageSmoothingEnabled = columnsAPixel > 0.1;
    for (const [start_s, end_s, low_hz, high_hz] of this.sheet.segments) {
      const [from, to] = [Math.max(start_s, this.times[0]), Math.min(end_s, this.times[1])];
      const place = [x(from), y(high_hz), x(to) - x(from), y(low_hz) - y(high_hz)];
      if (from < to) context.drawImage(picture, from / column_s, 0, (to - from) / column_s, picture.height, ...place);
    }
  }

  drawBoxes() {
    const { context, x, y, left, right, top } = this.plot;
    const seen = this.emissions.filter(
      (e) => e.end_s > this.times[0] && e.start_s < this.times[1] && e.high_hz > this.band[0] && e.low_hz < this.band[1],
    );
    Object.assign(context, { textAlign: "left", textBaseline: "bottom" });
    for (const e of seen) {
      const [from, to] = [Math.max(x(e.start_s), left - 4) - 1, Math.min(x(e.end_s), right + 4) + 1];
      context.strokeStyle = context.fillStyle = colorOf(e.link);
      context.lineWidth = e === this.chosen ? 3 : e.link === null || seen.length > 2000 ? 1 : 1.5;
      context.strokeRect(from, y(e.high_hz) - 1, to - from, y(e.low_hz) - y(e.high_hz) + 2);
      if (seen.length <= MOST_LABELS) context.fillText(e.label, Math.max(from, left + 3), Math.max(y(e.high_hz) - 3, top + 14));
    }
  }
}
