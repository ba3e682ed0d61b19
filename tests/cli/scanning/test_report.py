import html
import json
import re
import shutil
import subprocess
from collections import Counter
from pathlib import Path

import pytest

from uavlit.monitor.outputs.page import page_output
from uavlit.recordings.annotations import write_sigmf
from uavlit.recordings.opening import open_recording
from uavlit.results import Emission

MARKUP = "<img src=x onerror=document.title=1>"
DESCRIPTION = "</script><script>document.title=2</script><!-- $results"

# Uses the page as a reader would, and leaves what it saw in the document.
READER = """<script>
const seen = { errors: [] };
onerror = (message) => seen.errors.push(message);
const click = (selector) => document.querySelector(selector).click();
const starts = () => [...document.querySelectorAll("#rows td:first-child")].map((cell) => Number(cell.textContent));
const pixel = (time, frequency) => {
  const { context, x, y } = waterfall.plot;
  return context.getImageData(x(time), y(frequency), 1, 1).data[1];
};
onload = () => setTimeout(() => {
  Object.assign(seen, { title: document.title, images: document.images.length, starts: starts() });
  seen.text = ["name", "description", "notes"].map((id) => byId(id).textContent);
  seen.requests = performance.getEntriesByType("resource").length;
  seen.plots = document.querySelectorAll("#links canvas").length;
  click("#boxes");
  seen.greens = [pixel(0.0025, 433.62e6), pixel(0.0025, 434.22e6)];
  click("#headings th");
  seen.reversed = starts();
  byId("waterfall").dispatchEvent(new WheelEvent("wheel", { deltaY: -200, clientX: 400, clientY: 300 }));
  seen.zoomed = waterfall.times;
  const hops = document.querySelector(".hops").toDataURL();
  click("#rows tr");
  seen.chosen = waterfall.times;
  seen.hopsFollow = hops !== document.querySelector(".hops").toDataURL();
  click("#reset");
  seen.whole = waterfall.times;
  Object.assign(byId("recordings"), { selectedIndex: 1 }).onchange();
  seen.second = [byId("range").textContent, byId("notes").textContent];
  document.body.append(element("output", {}, JSON.stringify(seen)));
}, 500);
</script>"""


def read_in_chromium(page):
    if not (chromium := shutil.which("chromium")):
        pytest.skip("Chromium is not installed (apt-get install chromium)")
    page.write_text(page.read_text(encoding="utf-8") + READER, encoding="utf-8")
    flags = ["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking", "--dump-dom"]
    flags += ["--host-resolver-rules=MAP * ~NOTFOUND", "--window-size=1300,900", "--virtual-time-budget=5000"]
    command = [chromium, *flags, f"--user-data-dir={page.parent / 'profile'}", page.as_uri()]
    document = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True).stdout
    return json.loads(html.unescape(re.search("<output>(.*)</output>", document)[1]))


def test_the_page_draws_zooms_and_sorts_offline_and_shows_names_as_text(scan, hopper, tmp_path):
    path = write_sigmf(MARKUP, open_recording(hopper).read(), 1e6, 433.92e6, description=DESCRIPTION)
    Path("cut_1000k.cu8").write_bytes(b"\x80" * 9001)
    assert scan(path, "cut_1000k.cu8", "--report", "a.html").status == 0
    seen = read_in_chromium(tmp_path / "a.html")
    assert (seen["errors"], seen["requests"], seen["images"]) == ([], 0, 0)
    assert (seen["title"], seen["text"]) == (f"{path} - uavlit scan", [str(path), DESCRIPTION, ""])
    assert seen["greens"][0] > 120 > 60 > seen["greens"][1]  # the first packet, and not its mirror image
    assert (len(seen["starts"]), seen["plots"]) == (24, 2)
    assert seen["reversed"] == seen["starts"][::-1] == sorted(seen["starts"], reverse=True)
    assert 0 < seen["zoomed"][0] < seen["zoomed"][1] < 0.1
    assert 0.1 < seen["chosen"][0] < seen["starts"][-1] < seen["chosen"][1]
    assert seen["hopsFollow"]
    assert seen["whole"] == pytest.approx([0, 0.12])
    assert seen["second"][0] == "None found"
    assert "truncated" in seen["second"][1]


def test_a_crowded_page_keeps_what_is_rare_and_an_even_sample_of_the_rest(hopper, tmp_path, monkeypatch):
    monkeypatch.setattr("uavlit.monitor.outputs.page.MAX_EMISSIONS", 401)
    common = [Emission(n / 100, 1e-3, n % 4, n % 4 + 1, "FSK", 0.9, -20, 20 + n % 4) for n in range(8000)]
    with page_output(tmp_path / "a.html", recordings=1) as page:
        page.begin(open_recording(hopper))
        for batch in ([Emission(0, 1e-3, 0, 1, "OFDM", 0.9, -50, 3)], common[:4000], common[4000:]):
            page.grouped(batch, [])
        page.end([], is_whole=True)
    (sheet,) = json.loads(re.search('id="results">(.*?)</script>', (tmp_path / "a.html").read_text("utf-8"))[1])
    assert (sheet["emission_count"], Counter(row[4] for row in sheet["rows"])) == (8001, {"FSK": 400, "OFDM": 1})
    by_half_and_channel = Counter((row[0] < 40, row[2]) for row in sheet["rows"])
    assert list(by_half_and_channel.values()) == pytest.approx([50] * 8, abs=20)
