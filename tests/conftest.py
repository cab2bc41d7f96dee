import os

from hypothesis import HealthCheck, settings

from hil.settings import OPTIONS

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

# A developer's own settings, above all a real board, must not reach the harness's tests.
for name in OPTIONS:
    os.environ.pop(f"HIL_{name.upper()}", None)
os.environ["LC_MESSAGES"] = "C"
