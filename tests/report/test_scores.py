def texts(section):
    return [[entry.text for entry in row] for row in section.table.rows]


def test_scores_set_published_rows_below_measured_ones(cell, section):
    cells = [
        cell(method, {"size": size, "best": 9.0}, target=target, reference="proved")
        for method, target, size in [("A", "t", 5.0), ("A", "u", 6.0), ("B", "u", 7.0)]
    ]
    view = {"metric": "size", "reference": "best", "source": "a larger budget"}
    found = section(cells, kind="scores", **view, published={"A": {"u": 6.5, "v": 1}})
    assert found.table.headings == ["Method", "t", "u"]
    assert texts(found) == [
        ["A", "5.00%", "6.00%"],
        ["B", "–", "7.00%"],
        ["Reference", "9.00%", "9.00%"],
        ["A", "–", "6.5"],
    ]
    assert (found.table.rows[3][0].detail, found.table.rows[2][1].aside) == (
        view["source"],
        "proved",
    )
    assert found.notes == ["Published figures have no column: v."]


def test_a_targets_settings_get_a_column_each(cell, section):
    cells = [cell("A", {"size": 1.0 * k}, {"target": {"k": k}}) for k in (2, 3)]
    assert section(cells, kind="scores", metric="size").table.headings[1:] == ["t, k=2", "t, k=3"]


def test_a_verdict_needs_an_interval_that_excludes_zero(cell, section):
    differences = [(-2.0, -3, -1), (2.0, 1, 3), (-2.0, -5, 1), (0.0, 0, 0), 4.0]
    cells = [cell("A", {"gap_difference": d}, target=f"t{k}") for k, d in enumerate(differences)]
    verdicts = {
        best: texts(section(cells, kind="versus", metric="gap", best=best))[0]
        for best in ("lowest", "highest")
    }
    unclear = "unclear"
    assert verdicts["lowest"][1:] == ["better", "worse", unclear, "the same", unclear]
    assert verdicts["highest"][1:3] == ["worse", "better"]
    assert "no baseline" in section([cell("A", {"gap": 1.0})], kind="versus", metric="gap").problem
