// A card for each link: its figures, its hop pattern and its SNR over time.

const MOST_CARDS = 24;

function linkCard(link) {
  const card = element(
    "article",
    { className: "card" },
    element(
      "div",
      { className: "bar" },
      element("h3", {}, link.title),
      link.is_uav ? element("span", { className: "badge" }, "UAV") : "",
      element("span", { className: "quiet" }, link.candidates.length ? `also fits ${link.candidates.join(", ")}` : ""),
    ),
    element("dl", {}, ...facts([
      ["Packets", count(link.packets)],
      ["Every", link.packet_period_s && withUnit(link.packet_period_s, "s")],
      ["Hops every", link.hop_period_s && withUnit(link.hop_period_s, "s")],
      ["Channels", count(link.channels)],
      ["SNR", `${link.snr_db.toFixed(1)} dB`],
      ["Confidence", link.confidence.toFixed(2)],
    ])),
    element("p", { className: "quiet" }, link.hop_period_s ? "Hop pattern" : "Frequency"),
    element("canvas", { className: "hops", role: "img", ariaLabel: "Frequency of each packet over time" }),
    element("p", { className: "quiet" }, "SNR"),
    element("canvas", { className: "levels", role: "img", ariaLabel: "SNR of each packet over time" }),
  );
  card.style.setProperty("--color", colorOf(link.index));
  return card;
}

function plotLink(card, link) {
  const padded = ([low, high], least) => [low - (high - low) * 0.06 - least, high + (high - low) * 0.06 + least];
  const times = extent(link.emissions.flatMap((e) => [e.start_s, e.end_s]));
  const band = padded(extent(link.emissions.flatMap((e) => [e.low_hz, e.high_hz])), 1);
  const plots = [
    [axes(card.querySelector(".hops"), times, band, "Hz", { timeLabels: false }), "center_hz"],
    [axes(card.querySelector(".levels"), times, padded(extent(link.emissions.map((e) => e.snr_db)), 3), "dB"), "snr_db"],
  ];
  for (const [{ context, x, y }, key] of plots) {
    context.strokeStyle = context.fillStyle = colorOf(link.index);
    if (link.emissions.length <= 500) {
      context.beginPath();
      for (const e of link.emissions) [e.start_s, e.end_s].forEach((time) => context.lineTo(x(time), y(e[key])));
      Object.assign(context, { globalAlpha: 0.25 }).stroke();
      context.globalAlpha = 1;
    }
    for (const e of link.emissions) context.fillRect(x(e.start_s), y(e[key]) - 1.5, Math.max(2.5, x(e.end_s) - x(e.start_s)), 3);
  }
}

function showLinks(sheet) {
  const ranked = sheet.links.filter((link) => link.emissions.length).sort((a, b) => b.is_uav - a.is_uav || b.packets - a.packets);
  const cards = ranked.slice(0, MOST_CARDS).map(linkCard);
  const hidden = sheet.links.length - cards.length;
  byId("links").replaceChildren(...cards, ...(hidden ? [element("p", { className: "quiet" }, `${hidden} more links are not plotted.`)] : []));
  cards.forEach((card, index) => plotLink(card, ranked[index]));
}
