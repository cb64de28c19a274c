import subprocess
from pathlib import Path

from tests.harness.docs import shell_blocks
from tests.harness.processes import ROOT

HERE = Path(__file__).parent


def run(environment, *arguments):
    return subprocess.run([HERE / "bureau.sh", *arguments], env=environment, capture_output=True, text=True)


def test_the_readme_works_a_mission(agents, environment):
    (lines,) = shell_blocks(HERE / "README.md")
    subprocess.run(["sh", "-ec", lines], env=environment, cwd=ROOT, check=True)
    task = agents.task("t-1")
    assert (task["title"], task["priority"], task["status"], len(task["items"])) == ('Say "hello"', 1, "done", 1)


def test_text_stays_text(agents, environment):
    text = '@a=b & "c" \\n \\ $(id) `x`\n\té 日本\x1b%s'
    assert run(environment, "post", "api/knowledge", "file=a & b.md", f"content={text}").returncode == 0
    assert agents.read("a & b.md") == text
    assert '"file": "a & b.md"' in run(environment, "GET", "/api/knowledge", "file=a & b.md").stdout


def test_a_refusal_and_a_mistake_exit_differently(environment):
    refused = run(environment, "POST", "/api/tasks/claim", "agent=ada")
    assert (refused.returncode, "queue_empty" in refused.stdout) == (1, True)
    assert run(environment, "POST", "/api/tasks", "title").returncode == 2
