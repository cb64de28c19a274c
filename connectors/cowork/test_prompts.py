import subprocess
from pathlib import Path

from tests.harness.docs import shell_blocks


def test_the_calls_in_the_prompts_carry_a_goal_to_the_boss(boss, environment):
    def follow(role, *steps, **known):
        start, *blocks = shell_blocks(Path(__file__).with_name(f"{role}.md"))
        script = start + "".join(blocks[step] for step in steps)
        names = {"ME": role, "PROJECT": "general"} | known
        names["REVISION"] = str(boss.task(known["ID"])["revision"]) if "ID" in known else ""
        return subprocess.check_output(["sh", "-ec", script], env=environment | names, text=True)

    goal = boss.create("goal: a site", body="## Bar\n- as good as the brochure", gate="boss")["id"]
    replies = follow("lead", 0, 1, GOAL=goal)
    for verdict, status in [(1, "queued"), (2, "done")]:
        replies += follow("builder", 0, 1, 2, ID="t-2") + follow("critic", 0, verdict, ID="t-2")
        assert boss.task("t-2")["status"] == status
    assert boss.read("projects/general/STATE.md") == "what you learned\nwhat you learned"

    deploy = boss.create("Deploy", gate="boss")["id"]
    assert "boss-gate" in follow("builder", 0, 2, ID=deploy)
    replies += follow("builder", 3, ID=deploy) + follow("critic", 3, ID=deploy) + follow("lead", 2, GOAL=goal)
    assert [boss.task(id)["cleared_by"] for id in (deploy, goal)] == ["critic", "lead"]
    assert '"error"' not in replies
