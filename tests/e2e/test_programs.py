"""Generated shell programs do on shunt what they do on real bash."""

import pytest

from harness.generated import SEED
from harness.programs import BATCH, differences, generate


@pytest.mark.parametrize("batch", range(4))
def test_they_print_and_end_alike(batch):
    first = ((SEED - 1) * 4 + batch) * BATCH
    assert differences([generate(first + n) for n in range(BATCH)]) == []
