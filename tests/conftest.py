import pytest


@pytest.fixture(params=["numpy", "wasm"])
def backend(request):
    return request.param
