import numpy as np

from dpbench import Examples, Readout
from dpbench.registry import installed
from dpbench_readouts.ridge import Ridge


def test_the_second_readout_learns_what_the_first_cannot():
    random = np.random.default_rng(0)
    features = random.uniform(-1, 1, (3000, 20))
    labels = 1000 * (features @ random.normal(size=20) + np.abs(features[:, 0]))
    examples = Examples.from_arrays(features[:2500], labels[:2500])
    then = {"name": "sklearn", "estimator": "sklearn.svm.SVR"}

    def error(readout):
        return np.abs(readout.fit(examples).predict(features[2500:])[:, 0] - labels[2500:]).mean()

    def stacked(reads):
        return installed().create(Readout, {"name": "stacked", "then": then, "reads": reads})

    assert 4 * error(stacked(1)) < error(Ridge()) < 1.1 * error(stacked(0))
