// A card for each link: its figures, its hop pattern and its SNR over the time that the waterfall shows.

const MOST_CARDS = 24;

function linkCard(link) {
  const others = link.candidates.length ? `; also fits ${link.candidates.join(", ")}` : "";
  const card = element(
    "article",
    { className: "card" },
    element(
      "div",
      { className: "bar" },
      element("h3", {}, link.title),
      link.is_uav ? element("span", { className: "badge" }, "UAV") : "",
    ),
    element("p", { className: "quiet" }, `Confidence ${link.confidence.toFixed(2)}${others}`),
    element("dl", {}, ...facts([
      ["Packets", count(link.packets)],
      ["Every", link.packet_period_s && withUnit(link.packet_period_s, "s")],
      ["Hops every", link.hop_period_s && withUnit(link.hop_period_s, "s")],
      ["Channels", count(link.channels)],
    ])),
    element("p", { className: "quiet" }, link.hop_period_s ? "Hop pattern" : "Frequency"),
    element("canvas", { className: "hops", role: "img", ariaLabel: "Frequency of each packet over time" }),
    element("p", { className: "quiet" }, `SNR ${link.snr_db.toFixed(1)} dB`),
    element("canvas", { className: "levels", role: "img", ariaLabel: "SNR of each packet over time" }),
  );
  card.style.setProperty("--color", colorOf(link.index));
  return card;
}

function plotLink(card, link, times) {
  const padded = ([low, high], least) => [low - (high - low) * 0.06 - least, high + (high - low) * 0.06 + least];
  const seen = link.emissions.filter((e) => e.end_s > times[0] && e.start_s < times[1]);
  const band = padded([extent(link.emissions.map((e) => e.low_hz))[0], extent(link.emissions.map((e) => e.high_hz))[1]], 1);
  const plots = [
    [axes(card.querySelector(".hops"), times, band, "Hz", { timeLabels: false }), "center_hz"],
    [axes(card.querySelector(".levels"), times, padded(extent(link.emissions.map((e) => e.snr_db)), 3), "dB"), "snr_db"],
  ];
  for (const [{ context, x, y }, key] of plots) {
    context.strokeStyle = context.fillStyle = colorOf(link.index);
    if (seen.length <= 500) {
      context.beginPath();
      for (const e of seen) [e.start_s, e.end_s].forEach((time) => context.lineTo(x(time), y(e[key])));
      Object.assign(context, { globalAlpha: 0.25 }).stroke();
      context.globalAlpha = 1;
    }
    for (const e of seen) context.fillRect(x(e.start_s), y(e[key]) - 1.5, Math.max(2.5, x(e.end_s) - x(e.start_s)), 3);
  }
}

// Show the cards, for a function that plots them over a span of time.
function showLinks(sheet) {
  const ranked = sheet.links.filter((link) => link.emissions.length).sort((a, b) => b.is_uav - a.is_uav || b.packets - a.packets);
  const cards = ranked.slice(0, MOST_CARDS).map(linkCard);
  const hidden = sheet.links.length - cards.length;
  byId("links").replaceChildren(...cards, ...(hidden ? [element("p", { className: "quiet" }, `${hidden} more links are not plotted.`)] : []));
  return (times) => cards.forEach((card, index) => plotLink(card, ranked[index], times));
}
