"""The web example's time for one text, as the page itself reports it. Serve the page first: npm start."""

import shutil
from random import Random

import numpy as np
from playwright.sync_api import sync_playwright

from benchmarks.report import print_table
from benchmarks.sets import benchmark_parser, read_rows

TEXTS, WARM_UP = 500, 20
SLOWDOWNS = (1, 4)
TYPE_EACH = """async (texts) => {
  const [box, timing] = ["text", "timing"].map((id) => document.getElementById(id));
  const milliseconds = [];
  for (box.value of texts) {
    const shown = Promise.withResolvers();
    const observer = new MutationObserver(shown.resolve);
    observer.observe(document.getElementById("classes"), { childList: true });
    box.dispatchEvent(new Event("input"));
    await shown.promise;
    observer.disconnect();
    milliseconds.push(parseFloat(timing.textContent));
    await new Promise(requestAnimationFrame);
  }
  return milliseconds;
}"""


def main() -> None:
    parser = benchmark_parser(__doc__)
    parser.add_argument("--url", default="http://localhost:4173/")
    parser.add_argument("--chromium", default=shutil.which("chromium"), help="the browser to run")
    options = parser.parse_args()
    rows = Random(0).sample(read_rows(options.data, "banking77", split="test"), WARM_UP + TEXTS)
    table = []
    with sync_playwright() as playwright:
        for slowdown in SLOWDOWNS:
            browser = playwright.chromium.launch(executable_path=options.chromium)
            page = browser.new_page(viewport={"width": 390, "height": 844})
            page.context.new_cdp_session(page).send("Emulation.setCPUThrottlingRate", {"rate": slowdown})
            page.goto(options.url)
            ready = page.wait_for_function(
                "() => !document.getElementById('text').disabled && performance.now()"
            )
            times = page.evaluate(TYPE_EACH, [row["text"] for row in rows])[WARM_UP:]
            median, slow = np.percentile(times, [50, 95])
            name = f"Throttled {slowdown}×" if slowdown > 1 else "Full speed"
            table.append([name, *(f"{value:.1f}" for value in (ready.json_value() / 1000, median, slow))])
            browser.close()
    print_table(["CPU", "Ready after, s", "Median, ms", "95th percentile, ms"], table)


if __name__ == "__main__":
    main()
