import numpy as np
import pytest

from nucleocast.forecast.band.likeness import REACH, likeness
from nucleocast.hic.band import from_dense, inside, pair_product, to_dense


@pytest.mark.parametrize("n_bins", [5, 64, 65, 200])
def test_agreement_equals_its_dense_definition(n_bins):
    rng = np.random.default_rng(n_bins)
    expected = (rng.uniform(2, 9, (n_bins, REACH)) * inside(n_bins, REACH)).astype(np.float32)
    counts = rng.poisson(expected).astype(np.float32)
    observed, mean = (to_dense(band * (np.arange(REACH) > 1)) for band in (counts, expected))
    enrichment, weight = (observed - mean) / (mean + 3), mean / (mean + 3)
    naive = from_dense(enrichment @ enrichment / (weight @ weight + 0.5), REACH)
    np.testing.assert_allclose(likeness(counts, expected)[0], naive, atol=1e-5)


def test_bins_of_one_compartment_are_alike_however_finely_compartments_alternate():
    rng = np.random.default_rng(0)
    same = pair_product(rng.choice([-1.0, 1.0], 300), REACH)
    expected = 2 * inside(300, REACH).astype(np.float32)
    counts = rng.poisson(expected * (1 + 0.4 * same)).astype(np.float32)
    within = inside(300, REACH) & (np.arange(REACH) > 1)
    of_counts, of_agreement = (
        np.corrcoef(each[within], same[within])[0, 1] for each in (counts, likeness(counts, expected)[0])
    )
    assert of_agreement > 1.5 * of_counts
