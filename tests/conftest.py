import pytest
from hypothesis import HealthCheck, settings

pytest.register_assert_rewrite("support")
settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("STORMWATER_CACHE", str(tmp_path / "cache"))
