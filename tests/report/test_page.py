import shutil
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect, sync_playwright

from dpbench.cli.report import report

pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")


@pytest.fixture(scope="module")
def visit(full_run):
    """The page once its charts are drawn, and what it has logged and requested."""
    report([full_run.path.parent], html=True)
    address = full_run.path.with_name("report.html").as_uri()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
        )
        page = browser.new_page(viewport={"width": 1200, "height": 900}, offline=True)
        seen = SimpleNamespace(page=page, address=address, errors=[], requests=[])
        page.on("pageerror", seen.errors.append)
        page.on("console", lambda message: message.type == "error" and seen.errors.append(message))
        page.on("request", lambda request: seen.requests.append(request.url))
        page.goto(address)
        page.wait_for_selector("body[data-drawn]")
        yield seen
        browser.close()


def test_nothing_fails_and_nothing_leaves_the_page(visit):
    assert visit.errors == []
    assert visit.requests == [visit.address]


def test_claims_come_first_and_provenance_last(visit):
    names = visit.page.eval_on_selector_all("section", "all => all.map(section => section.id)")
    assert names[:2] == ["claims", "scores"]
    assert names[-4:] == ["cells-without-results", "machine-and-versions", "wall-time", "suite"]


@pytest.mark.parametrize(
    ("name", "mark", "count"),
    [
        ("lines", "symbol", 24),
        ("heat", "rect", 24),
        ("bars", "rect", 18),
        ("gallery", "symbol", 21),
        ("front", "symbol", 2 * (24 + 1)),
        ("matrix", "rect", 24 - 2 + 2),
        ("weights", "symbol", 6),
    ],
)
def test_every_chart_draws_every_point(visit, name, mark, count):
    marks = visit.page.locator(f"#{name} .mark-{mark}.role-mark path")
    boxes = marks.evaluate_all("all => all.map(mark => mark.getBoundingClientRect().toJSON())")
    assert len({(box["x"], box["y"]) for box in boxes if box["width"] and box["height"]}) == count


def test_names_stay_text_in_tables_charts_and_tooltips(visit):
    page = visit.page
    expect(page.locator("#scores td").first).to_have_text("</script><b>")
    expect(page.locator("#lines .role-legend-label").first).to_have_text("</script><b>")
    page.locator("#heat .mark-rect.role-mark path").first.hover()
    expect(page.locator("#vg-tooltip-element")).to_contain_text("</script><b>")
    assert page.locator("b").count() == 0


def test_a_method_has_one_colour(visit):
    def colour(selector, style):
        return visit.page.locator(selector).first.evaluate(f"e => getComputedStyle(e).{style}")

    swatch = colour("#costs .swatch", "backgroundColor")
    assert colour("#bars .mark-rect.role-mark path", "fill") == swatch
    assert colour("#lines .role-legend-symbol path", "fill") == swatch


def test_columns_sort_by_number(visit):
    table = visit.page.locator("#scores table")
    ascending = ["0.200%", "0.400%", "0.900%", "1.00%", "3.00%", "10.00%"]
    for order in (ascending, ascending[::-1]):
        table.locator("th").last.click()
        assert table.locator("td:last-child span").all_inner_texts() == order


def test_the_page_fits_a_phone(visit):
    page = visit.page
    page.set_viewport_size({"width": 360, "height": 700})
    page.wait_for_selector("body[data-drawn='360']")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert page.locator("#matrix .mark-rect.role-mark path").first.bounding_box()["width"] > 60
    assert visit.errors == []
