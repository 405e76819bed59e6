import math

import pytest
import vl_convert

from dpbench.report.build import build_report
from dpbench.report.charts import chart


@pytest.fixture
def timed(cell):
    def make(method, gap, seconds, params=None, **columns):
        return cell(method, {"gap": gap, "total_seconds": seconds}, params, **columns)

    return make


def front(section, column=-1):
    return [row[0].text for row in section.table.rows if row[column].detail == "front"]


def svg(section):
    colours = dict.fromkeys(section.figure.points["method"], "#000")
    return vl_convert.vegalite_to_svg(chart(section.figure, colours))


def test_the_front_holds_what_nothing_cheaper_matches(timed, section):
    scores = {"A": (5.0, 1.0), "B": (5.0, 2.0), "C": (1e-14, 3.0), "D": (0.0, 4.0), "E": (9.0, 1.0)}
    cells = [timed(method, *score) for method, score in scores.items()]
    assert front(section(cells, kind="pareto", metric="gap")) == ["A", "C"]
    assert front(section(cells, kind="pareto", metric="gap", best="highest")) == ["E"]


def test_each_cost_has_its_own_front_and_panel(cell, section):
    cells = [
        cell(method, {"gap": gap, "marginal_seconds": marginal, "total_seconds": total})
        for method, gap, marginal, total in (("Recycled", 1.0, 1.0, 9.0), ("DP", 0.0, 5.0, 5.0))
    ]
    both = section(cells, kind="pareto", metric="gap", cost=["marginal_seconds", "total_seconds"])
    assert (front(both, -2), front(both)) == (["Recycled", "DP"], ["DP"])
    assert both.figure.points["panel"].unique().tolist() == ["Marginal time", "Total time"]


@pytest.mark.parametrize("facet", ["target", "instances.n"])
def test_other_instances_are_no_rivals(timed, section, facet):
    cells = [timed("A", 1.0 * n, 1.0 * n, {"instances": {"n": n}}) for n in (4, 8)]
    assert len(front(section(cells, kind="pareto", metric="gap", facet=facet))) == 2


def test_other_runs_are_no_rivals(timed, store):
    view = {"kind": "pareto", "metric": "gap"}
    runs = [store([timed("A", k, k)], [view], name=name) for name, k in (("a", 1.0), ("b", 2.0))]
    assert front(build_report(runs).findings[0]) == ["A, a", "A, b"]


def test_a_partial_run_says_what_it_leaves_out(cell, timed, section):
    cells = [timed("A", 1.0, 1.0), timed("B", math.inf, 0.5), cell("C", {"gap": 0.5})]
    found = section([*cells, cell("D", status="pending")], kind="pareto", metric="gap")
    assert front(found) == found.figure.points["method"].tolist() == ["A"]
    assert found.notes[1:] == [
        "Left out as not finite: 1 point of B.",
        "Left out as without a cost: 1 point of C.",
        "No result for D: 1 cell pending.",
    ]


def test_an_unknown_cost_is_named(timed, section):
    wrong = section([timed("A", 1.0, 1.0)], kind="pareto", metric="gap", cost="total_second")
    assert "Did you mean 'total_seconds'?" in wrong.problem


@pytest.mark.parametrize("gaps", [(0.0,), (0.0, 0.0), (10.0, 0.01, 0.0)])
def test_zero_has_a_tick_of_its_own_on_a_logarithmic_axis(timed, section, gaps):
    cells = [timed(f"M{rank}", gap, 10.0**-rank) for rank, gap in enumerate(gaps)]
    found = section(cells, kind="pareto", metric="gap")
    drawn = [p["value"] for p in chart(found.figure, {})["datasets"]["points"]]
    assert min(drawn) > 0 and len(set(drawn)) == len(set(gaps))
    assert ">0</text>" in svg(found) and "NaN" not in svg(found)
