from uuid import uuid4

import pytest

from tests.support.store import StoreServer


@pytest.fixture(scope="module")
def server():
    with StoreServer() as running:
        yield running


@pytest.fixture
def user():
    """A user who has spent nothing."""
    return f"user-{uuid4().hex}"
