import subprocess
import sys

from tests.harness.processes import ROOT, Process, clean_environment
from tests.harness.site import AGENTS_TOKEN, BOSS_TOKEN

SCENARIOS = ("fleet", "claim_storm", "heartbeat_flood")


def locust(
    server: Process, scenario: str, *options: object, stdout: int | None = None, stderr: int | None = None
) -> subprocess.Popen[str]:
    command = [sys.executable, "-m", "locust", "-f", f"loadtest/{scenario}.py", "--host", server.url, "--headless"]
    environment = clean_environment(BUREAU_TOKEN=AGENTS_TOKEN, BUREAU_BOSS_TOKEN=BOSS_TOKEN)
    return subprocess.Popen(
        [*command, "--only-summary", *map(str, options)],
        env=environment,
        cwd=ROOT,
        text=True,
        stdout=stdout,
        stderr=stderr,
    )
