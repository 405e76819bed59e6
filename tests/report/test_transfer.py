import pytest

from dpbench.report.build import build_report

VIEW = {"kind": "transfer", "metric": "mape", "controls": ["Mean", "Shuffled"]}


@pytest.fixture
def scored(cell):
    """A method's cells on the targets t and u."""

    def make(method, errors, params=None, **columns):
        pairs = zip("tu", errors, strict=False)
        return [cell(method, {"mape": e}, params, target=t, **columns) for t, e in pairs]

    return make


def matrix(section):
    return [[(entry.text, entry.detail) for entry in row] for row in section.summary.rows]


def test_errors_are_relative_to_each_targets_best_control(scored, section):
    cells = [
        *scored("Rival", [6.0], solver="greedy"),
        *scored("Mean", [8.0, 4.0]),
        *scored("Shuffled", [2.0, 9.0], {"reservoir": {"of": {"name": "a"}}}),
        *scored("Shuffled", [3.0, 5.0], {"reservoir": {"of": {"name": "b"}}}),
        *scored("Table", [1.0, 1e-5]),
    ]
    found = section(cells, **VIEW)
    assert found.summary.headings == ["Method", "t", "u"]
    assert matrix(found) == [
        [("Table", ""), ("1.00%", "0.500×"), ("exact", "")],
        [("Mean (control)", ""), ("8.00%", "4.00×"), ("4.00%", "1.00×")],
        [("Shuffled (control)", ""), ("2.00%", "1.00×"), ("5.00%", "1.25×")],
        [("Rival", ""), ("6.00%", "3.00×"), ("–", "")],
    ]
    assert [row[0].text for row in found.table.rows[3:7:2]] == ["Shuffled, a", "Shuffled, b"]
    assert matrix(section(cells, **VIEW, rounding=0))[0][2][0] == "1e−05%"


def test_a_targets_settings_are_columns_and_sizes_are_panels(cell, section):
    cells = [
        cell(method, {"mape": 1.0 * k * n}, {"instances": {"n": n}, "target": given}, target=target)
        for n in (4, 8)
        for k, (target, given) in enumerate([("t", {"k": 1}), ("t", {"k": 2}), ("u", {"v": 3})], 1)
        for method in ("Mean", "Shuffled")
    ]
    found = section(cells, **VIEW)
    assert found.summary.headings == ["Method", "t, k=1", "t, k=2", "u"]
    assert found.figure.points["panel"].unique().tolist() == ["n=4", "n=8"]
    assert set(found.figure.points["ratio"]) == {1}


def test_each_run_has_its_own_controls(scored, store):
    view = VIEW | {"controls": "Mean"}
    runs = [
        store([*scored("A", [1.0]), *scored("Mean", [mean])], [view], name=name)
        for name, mean in (("old", 2.0), ("new", 4.0))
    ]
    found = matrix(build_report(runs).findings[0])
    assert [(row[0][0], row[1][1]) for row in found[::2]] == [
        ("A, old", "0.500×"),
        ("A, new", "0.250×"),
    ]


def test_an_exact_or_pending_control_gives_no_false_ratio(cell, scored, section):
    cells = [*scored("A", [1.0, 1.0]), *scored("Mean", [0.0]), cell("Shuffled", status="pending")]
    found = section(cells, **VIEW)
    assert matrix(found)[0][1:] == [("1.00%", "inf×"), ("1.00%", "–")]
    assert "No control has a result for u." in found.notes


def test_a_misspelt_control_is_named(scored, section):
    assert "No cell has method Shuffled" in section(scored("Mean", [1.0]), **VIEW).problem
