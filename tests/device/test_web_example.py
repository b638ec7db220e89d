"""examples/web, started with its one command and driven in headless Chromium."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import onnx
import pytest
from playwright.sync_api import expect, sync_playwright

from edgefs import Classifier

CHROMIUM = shutil.which("chromium")
pytestmark = pytest.mark.skipif(not (CHROMIUM and shutil.which("npm")), reason="needs chromium and npm")
expect.set_options(timeout=60_000)

TYPE_EACH = """async (texts) => {
  const [box, list] = ["text", "classes"].map((id) => document.getElementById(id));
  const answers = [];
  for (box.value of texts) {
    await new Promise((resolve) => {
      const observer = new MutationObserver(() => resolve(observer.disconnect()));
      observer.observe(list, { childList: true });
      box.dispatchEvent(new Event("input"));
    });
    const best = list.querySelector(".best");
    answers.push(best ? [best.firstChild.textContent, best.querySelector("progress").value] : [null, 0]);
  }
  return answers;
}"""
TOKENIZE_EACH = """
import { readFileSync } from "node:fs";
import { createTokenizer } from "./tokenizer.js";
const { definition, settings, texts } = JSON.parse(readFileSync(0, "utf8"));
console.log(JSON.stringify(texts.map(createTokenizer(definition, settings))));
"""


@pytest.fixture(scope="module")
def site(repository, tmp_path_factory):
    """The folder of a fresh copy, and the address at which `npm start` serves it."""
    examples = tmp_path_factory.mktemp("site") / "examples"
    built = shutil.ignore_patterns("node_modules", "dist", "public")
    folder = shutil.copytree(repository / "examples", examples, ignore=built) / "web"
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    with subprocess.Popen(
        ["npm", "start", "--", "--port", "0"],
        cwd=folder,
        env=os.environ | {"PATH": path, "NO_COLOR": "1"},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as server:
        try:
            addresses = (url for line in server.stdout for url in re.findall(r"http://localhost:\d+/", line))
            yield folder, next(addresses)
        finally:
            os.killpg(server.pid, signal.SIGTERM)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def page(browser, site):
    """The loaded page, which must ask no other site for anything, and this one for nothing more."""
    page, requests = browser.new_page(viewport={"width": 360, "height": 740}), []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(site[1])
    expect(page.locator("#text")).to_be_enabled()
    while_loading = list(requests)
    yield page
    assert all(url.startswith(site[1]) for url in requests)
    assert requests == while_loading
    page.close()


def test_the_page_predicts_as_python_does(page, site, varied_texts):
    python = Classifier.load(site[0] / "public/classifier.onnx")
    expected, scores = python.classify(varied_texts), python.predict_proba(varied_texts)
    labels, confidence = zip(*page.evaluate(TYPE_EACH, varied_texts), strict=True)
    assert len(labels) >= 500
    assert confidence == pytest.approx(expected.confidence.tolist(), abs=0.03)
    # Processors round differently, so two classes in a dead heat may swap.
    swapped = [row for row, label in enumerate(labels) if label != expected.labels[row]]
    assert len(swapped) <= 2
    for row in swapped:
        assert scores[row].max() - scores[row, python.classes_.tolist().index(labels[row])] < 0.01


def test_the_tokenizer_gives_pythons_ids(site, saved, varied_texts):
    live, path = saved
    metadata = {entry.key: json.loads(entry.value) for entry in onnx.load(path).metadata_props[:-1]}
    vectors, tokenizer = metadata["edgefs.test_vectors"], live.fitted.model.tokenizer
    texts = [*varied_texts, "half \ud83d a pair"]
    question = {
        "definition": metadata["edgefs.tokenizer"],
        "settings": metadata["edgefs.model"]["tokenizer"],
        "texts": [vector["text"] for vector in vectors] + texts,
    }
    command = ["node", "--input-type=module", "--eval", TOKENIZE_EACH]
    ids = json.loads(subprocess.check_output(command, cwd=site[0], input=json.dumps(question), text=True))
    assert ids == [vector["ids"] for vector in vectors] + [tokenizer.encode(text).tolist() for text in texts]


def test_markup_in_a_label_is_shown_as_text(page, tiny_model, tmp_path):
    markup = "<img src=x><b>" + "bold" * 30 + "</b>"
    Classifier(tiny_model, label_names=False).fit(["aaa", "zzz"], [markup, 7]).save(tmp_path / "mine.onnx")
    page.set_input_files("#file", tmp_path / "mine.onnx")
    expect(page.locator("#source")).to_have_text("mine.onnx, 2 classes")
    page.locator("#text").press_sequentially("aaa")
    expect(page.locator(".label")).to_have_text([markup, "7"])
    expect(page.locator("#timing")).to_have_text(re.compile(r"\d ms"))
    assert page.locator("img, b").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_a_wrong_file_is_refused_and_the_open_one_stays(page, site, tiny_model, tmp_path):
    damaged = bytearray((site[0] / "public/classifier.onnx").read_bytes())
    damaged[len(damaged) // 2] ^= 1
    (tmp_path / "damaged.onnx").write_bytes(damaged)
    for file, message in ((tiny_model, "no classes"), (tmp_path / "damaged.onnx", "It is damaged")):
        page.set_input_files("#file", file)
        expect(page.get_by_role("alert")).to_contain_text(message)
    page.fill("#text", "my brakes squeal")
    expect(page.locator(".best")).to_be_visible()
