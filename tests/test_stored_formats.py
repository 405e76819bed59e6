"""Files that a release wrote must open, whole, in every later one.

`stored/format-1` is a run of its `suite.yaml`. Never regenerate it: add a folder for a new format.
"""

import shutil
from pathlib import Path

import numpy as np
import pytest

import dpbench
from dpbench.cli.report import report
from dpbench.results import Results

RUNS = sorted(Path(__file__).with_name("stored").iterdir())


@pytest.mark.parametrize("folder", RUNS, ids=lambda folder: folder.name)
def test_results_still_make_a_whole_report(folder, tmp_path):
    copy = Path(shutil.copytree(folder, tmp_path / "run"))
    results = Results.load(copy)
    assert set(results.frame.status) == {"ok"} and results.frame.cell.nunique() == 4
    built = results.frame.query("experiment == 'tours'").cell.unique()
    assert all(results.drawings(cell)["solution"].lines for cell in built)
    report([copy], html=True)
    assert "maxtsp" in (copy / "report.html").read_text("utf-8")


@pytest.mark.parametrize("folder", RUNS, ids=lambda folder: folder.name)
def test_models_still_answer_as_they_were_scored(folder):
    frame = Results.load(folder).frame.query("metric in ('mape', 'gap', 'accuracy')")
    scored = frame.dropna(subset="model")
    assert len(scored) == 3
    for row in scored.itertuples():
        model = dpbench.load_model(folder / row.model)
        instances = model.source.generate(dpbench.Draws(1, np.arange(2000)))
        found, best = dpbench.solve(instances, model=model).value, model.target.values(instances)
        if row.metric == "accuracy":
            again = 100 * np.isclose(found, best, equal_nan=True).mean()
        else:
            again = 100 * np.abs(found / best - 1).mean()
        assert row.ci_low <= again <= row.ci_high
