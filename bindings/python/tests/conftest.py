"""Fixtures. SILL_SEED picks other seeds, and SILL_FULL_SIZE=1 runs the leak tests at full size."""

import os
import random
from collections.abc import Iterator
from pathlib import Path

import pytest
from sillstore import Pool, Store

FIRST_SEED = int(os.environ.get("SILL_SEED", "1"))


@pytest.fixture(params=[FIRST_SEED, FIRST_SEED + 1], ids=lambda seed: f"seed{seed}")
def rng(request: pytest.FixtureRequest) -> random.Random:
    return random.Random(request.param)


@pytest.fixture(params=[1 << 20, 256 << 20], ids=["tiny", "large"])
def budget(request: pytest.FixtureRequest) -> int:
    return int(request.param)


@pytest.fixture
def budgeted(tmp_path: Path, budget: int) -> Iterator[Store]:
    with Pool(budget) as pool:
        yield Store(tmp_path / "store", pool)


@pytest.fixture
def store(tmp_path: Path) -> Iterator[Store]:
    with Store(tmp_path / "store") as store:
        yield store
