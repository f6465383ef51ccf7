"""The graph's page, in headless Chromium."""

import shutil

import pytest
from builders import AWKWARD, awkward_rows, example, scored
from playwright.sync_api import sync_playwright

from triple_extraction import build_graph
from triple_extraction.graph import page

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="needs Chromium on PATH")
ROWS = [
    scored(
        example("It rained. 🙂 Ada was born in London. Then it stopped.", ("Ada/PER", "born in", "London/LOC")), 0.9
    ),
    scored(example("Curie works at Sorbonne.", ("Curie/PER", "works at", "Sorbonne/ORG")), 0.4),
]


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def opened(browser, tmp_path):
    """Opens a page. At the end, it must have raised no error, shown no dialog and asked for nothing."""
    tab, events = browser.new_page(offline=True), []
    for name in ("pageerror", "dialog"):
        tab.on(name, lambda event: events.append(event))
    tab.on("request", lambda request: request.url.startswith("file:") or events.append(request.url))

    def show(rows, in_notebook=False):
        path, graph = tmp_path / "graph.html", build_graph(rows)
        path.write_text('<meta charset="utf-8">' + graph._repr_html_(), "utf-8") if in_notebook else graph.save(path)
        tab.goto(path.as_uri())
        tab.frames[-1].wait_for_selector("body[data-ready]")
        return tab.frames[-1]

    yield show
    tab.close()
    assert not events


def click_edge(frame, edge):
    middle = "id => network.canvasToDOM(network.body.edges[id].edgeType.getPoint(0.5))"
    frame.click("#graph canvas", position=frame.evaluate(middle, edge))


@pytest.mark.parametrize("in_notebook", [False, True])
def test_a_click_on_an_edge_shows_its_sentence(opened, in_notebook):
    frame = opened(ROWS, in_notebook)
    assert frame.locator("#texts mark").all_text_contents() == ["Ada", "London", "Curie", "Sorbonne"]
    click_edge(frame, 0)
    assert frame.text_content("#evidence h2") == "Ada → born in → London"
    shown = frame.text_content("#evidence p")
    assert "Ada was born in London." in shown and "stopped" not in shown


def test_the_score_filter_hides_weak_facts(opened):
    frame = opened(ROWS)
    frame.fill("#score", "0.5")
    assert frame.text_content("#status") == "2 entities, 1 facts."
    assert frame.evaluate("edges.get().filter(edge => !edge.hidden).map(edge => edge.label)") == ["born in"]


@pytest.mark.parametrize("in_notebook", [False, True])
def test_markup_quotes_and_formulas_stay_text(opened, in_notebook):
    frame = opened(awkward_rows(), in_notebook)
    assert frame.locator("#texts mark").all_text_contents()[::2] == AWKWARD
    frame.locator("#texts mark").nth(1).click()
    assert frame.locator("#evidence h2").all_text_contents() == [f"{name} → {name} → target" for name in AWKWARD]
    assert frame.locator("img, b").count() == 0


def test_a_large_graph_shows_its_strongest_part_and_says_so(opened, monkeypatch):
    monkeypatch.setattr(page, "MAX_EDGES", 1)
    monkeypatch.setattr(page, "MAX_CHARACTERS", 20)
    frame = opened([ROWS[0], ROWS[1], ROWS[1]])
    assert "the 1 strongest of 2 facts" in frame.text_content("#status")
    assert frame.locator("#texts mark").all_text_contents() == ["Curie", "Sorbo"]
    assert "is not shown" in frame.text_content("#texts") and "first 1 of 2 texts" in frame.text_content("#texts")
