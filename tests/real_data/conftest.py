"""Real files belong to others, so they lie beside the checkout, or where NETROAS_TEST_DATA says."""

import os
from pathlib import Path

import pytest


@pytest.fixture
def data():
    folder = Path(os.environ.get("NETROAS_TEST_DATA") or Path(__file__).parents[3] / "shared/data")
    if not folder.is_dir():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(
            f"There is no real data in {folder}."
        )
    return folder
