// The sortable table. It holds one page of rows at a time, so that it stays quick.

const PAGE_ROWS = 200;
const COLUMNS = [
  ["start_s", "Start (s)", (value) => value.toFixed(6)],
  ["duration_s", "Duration", (value) => withUnit(value, "s")],
  ["center_hz", "Centre", (value) => withUnit(value, "Hz", Math.abs(value) < 1e7 ? 5 : 7)],
  ["bandwidth_hz", "Bandwidth", (value) => withUnit(value, "Hz", 3)],
  ["label", "Label"],
  ["confidence", "Confidence", (value) => value.toFixed(2)],
  ["power_db", "Power (dBFS)", (value) => value.toFixed(1)],
  ["snr_db", "SNR (dB)", (value) => value.toFixed(1)],
  ["link_name", "Link"],
];

class Table {
  constructor(onChoose) {
    Object.assign(this, { onChoose, key: "start_s", direction: 1 });
    for (const [key, title, format] of COLUMNS) {
      const heading = element("th", { className: format ? "" : "text", scope: "col" }, element("button", {}, title));
      heading.onclick = () => this.sort(key, key === this.key ? -this.direction : 1);
      byId("headings").append(heading);
    }
    byId("previous").onclick = () => this.turnTo(this.first - PAGE_ROWS);
    byId("next").onclick = () => this.turnTo(this.first + PAGE_ROWS);
  }

  show(emissions) {
    this.emissions = [...emissions];
    this.sort(this.key, this.direction);
  }

  sort(key, direction) {
    Object.assign(this, { key, direction });
    this.emissions.sort((a, b) => direction * ((a[key] > b[key]) - (a[key] < b[key])));
    COLUMNS.forEach(([column], index) => {
      byId("headings").children[index].ariaSort = column !== key ? null : direction > 0 ? "ascending" : "descending";
    });
    this.turnTo(0);
  }

  turnTo(first) {
    const [shown, total] = [this.emissions.slice(first, first + PAGE_ROWS), this.emissions.length];
    this.first = first;
    byId("rows").replaceChildren(...shown.map((emission) => this.row(emission)));
    byId("range").textContent = total ? `${count(first + 1)}–${count(first + shown.length)} of ${count(total)}` : "None found";
    byId("previous").disabled = first === 0;
    byId("next").disabled = first + PAGE_ROWS >= total;
  }

  row(emission) {
    const cells = COLUMNS.map(([key, , format]) => element("td", { className: format ? "" : "text" }, (format ?? String)(emission[key])));
    const row = element("tr", { onclick: () => this.onChoose(emission) }, ...cells);
    row.style.setProperty("--color", colorOf(emission.link));
    return row;
  }
}
