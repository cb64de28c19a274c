import re
import subprocess
import sys
from pathlib import Path

from tests.harness.docs import shell_blocks
from tests.harness.processes import ROOT, clean_environment
from tests.harness.up import Up

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def test_the_examples_run_one_after_another(tmp_path):
    blocks = [block for page in PAGES for block in shell_blocks(page) if re.search("^(curl|bureau) ", block, re.M)]
    # A refusal stops the script.
    script = 'curl() { command curl --fail-with-body "$@"; }\n' + "".join(blocks)
    with Up(tmp_path).ready() as up, up.client("boss-token") as boss:
        environment = clean_environment()
        environment["PATH"] = f"{Path(sys.executable).parent}:{environment['PATH']}"
        script = script.replace("8100", str(up.port)).replace("5678/webhook/critic", f"{up.port}/health")
        subprocess.run(["bash", "-eo", "pipefail", "-c", script], cwd=tmp_path, env=environment, check=True)
        task = boss.task("t-1")
        assert (task["status"], task["require_review"], task["log"][2]["by"]) == ("done", True, "human")
        assert "The logo is blue." in boss.read("projects/general/STATE.md")
    assert (tmp_path / "restored/brain/projects/general/STATE.md").exists()


def anchors(page):
    headings = re.findall("^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_somewhere():
    for page in (*PAGES, *ROOT.glob("connectors/**/*.md"), ROOT / "loadtest/README.md"):
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
            if "connectors/" in path and not (ROOT / "connectors").exists():
                continue  # The core's tests pass with that folder deleted.
            target = page.parent / path if path else page
            assert target.exists(), (page, path)
            assert not anchor or anchor in anchors(target), (page, path, anchor)
