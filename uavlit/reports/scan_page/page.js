// Read the results, and show one recording at a time.

const sheets = JSON.parse(byId("results").textContent).map((sheet) => {
  const links = sheet.links.map((link, index) => ({ ...link, index, title: `${index + 1}. ${link.name}`, emissions: [] }));
  const emissions = sheet.rows.map(([start_s, duration_s, low_hz, high_hz, label, confidence, power_db, snr_db, link]) => ({
    start_s, duration_s, low_hz, high_hz, label, confidence, power_db, snr_db, link,
    end_s: start_s + duration_s,
    center_hz: (low_hz + high_hz) / 2,
    bandwidth_hz: high_hz - low_hz,
    link_name: links[link]?.title ?? "",
  }));
  for (const emission of emissions) links[emission.link]?.emissions.push(emission);
  return { ...sheet, links, emissions };
});
const waterfall = new Waterfall(byId("waterfall"));
const table = new Table((emission) => waterfall.choose(emission));

function showHeader(sheet) {
  const name = sheet.name.split("/").at(-1);
  document.title = `${name} - uavlit scan`;
  Object.assign(byId("name"), { textContent: name, title: sheet.name });
  byId("description").textContent = sheet.description;
  byId("facts").replaceChildren(...facts([
    ["Centre", sheet.center_hz === null ? "unknown" : withUnit(sheet.center_hz, "Hz", 9)],
    ["Sample rate", withUnit(sheet.sample_rate_hz, "S/s", 7)],
    ["Datatype", sheet.datatype],
    ["Length", withUnit(sheet.duration_s, "s")],
    ["Start", sheet.start_utc],
    ["Emissions", count(sheet.emission_count)],
    ["Links", count(sheet.links.length)],
    ["UAV links", count(sheet.links.filter((link) => link.is_uav).length)],
  ]));
  const notes = [...sheet.notes];
  if (sheet.emissions.length < sheet.emission_count) {
    const kept = `${count(sheet.emissions.length)} of ${count(sheet.emission_count)} emissions are shown`;
    notes.push(`${kept}: a random sample of the busiest links and labels, and all of the others. --csv and --json list them all.`);
  }
  byId("notes").replaceChildren(...notes.map((note) => element("li", {}, note)));
}

function showFilter(sheet) {
  const labels = [...new Set(sheet.emissions.map((e) => e.label))].sort();
  const choices = [
    ["All", sheet.emissions],
    ...sheet.links.filter((link) => link.emissions.length).map((link) => [link.title, link.emissions]),
    ...labels.map((label) => [label, sheet.emissions.filter((e) => e.label === label)]),
  ];
  byId("filter").replaceChildren(...choices.map(([name]) => element("option", {}, name)));
  byId("filter").onchange = () => {
    [, waterfall.emissions] = choices[byId("filter").selectedIndex];
    table.show(waterfall.emissions);
    waterfall.draw();
  };
}

function showSheet(sheet) {
  showHeader(sheet);
  showFilter(sheet);
  table.show(sheet.emissions);
  waterfall.show(sheet, showLinks(sheet));
}

byId("recordings").append(...sheets.map((sheet) => element("option", {}, `${sheet.name} (${count(sheet.emission_count)})`)));
byId("recordings").hidden = sheets.length < 2;
byId("recordings").onchange = () => showSheet(sheets[byId("recordings").selectedIndex]);
addEventListener("resize", () => waterfall.draw());
showSheet(sheets[0]);
