"""What a search costs a replica, and that an index which has followed appends is as good as a new one."""

import random
import sys

import pytest

from hub.brain.models import FILE_LIMIT, Search
from hub.brain.passages import PIECE_BYTES
from hub.brain.search import Searcher
from tests.harness.notes import COSTLY, index_bytes, peak_megabytes, repeated
from tests.test_project_moves import BOSS

WORDS = ["alpha", "beta", "gamma", "delta", "café", "日本語"]
SCRAPS = ["# ", "## ", "- ", "> ", "```", "~~~", "---", "===", "<!--", "-->", "<div>", "\n", "\n\n", "\r\n", "    "]


def sent_by_redis(site, call):
    before = site.redis.client.info("stats")["total_net_output_bytes"]
    call()
    return site.redis.client.info("stats")["total_net_output_bytes"] - before


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_notes_of_every_costly_shape_leave_a_replica_and_its_index_small(own_site):
    own_site.wipe()
    writer, searcher = own_site.replicas(2)
    sizes = dict.fromkeys(COSTLY, 2**17) | {"list items": FILE_LIMIT, "headings": 2**20, "one word": FILE_LIMIT}
    for name, size in sizes.items():
        own_site.client(writer).write(f"{name}.md", repeated(COSTLY[name], size))
    long_path = "/".join(f"{number:x}" for number in range(170)) + ".md"
    own_site.client(writer).write(long_path, repeated("# a\n", 2**17))

    boss, before = own_site.boss(searcher), peak_megabytes(searcher)
    assert len(boss.search("needle", k=100)) == len(COSTLY) + 1
    assert peak_megabytes(searcher) - before < 60
    assert sum(sizes.values()) < index_bytes(searcher) < 2.5 * sum(sizes.values())

    boss.ok("DELETE", "/api/knowledge?file=one word.md")
    before = index_bytes(searcher)
    boss.search("needle")
    assert index_bytes(searcher) < before - FILE_LIMIT / 2


def test_after_an_append_a_search_reads_only_the_end_of_the_note(site, agents):
    agents.write("journal.md", "## A day\nThe build went well, and the logo is still blue.\n\n" * 20_000)
    agents.search("logo")
    for word in ("first", "second"):
        agents.write("journal.md", f"# Last\n{word}", mode="append")
        assert sent_by_redis(site, lambda: agents.search("logo")) < PIECE_BYTES + 10_000
        assert agents.search(word) == [("journal.md", "Last")]


def test_an_append_that_redis_took_back_is_forgotten(site, agents):
    kept = "line\n" * 30_000
    agents.write("a.md", kept)
    agents.write("a.md", "lost " * 30_000, mode="append")
    assert agents.search("lost")
    site.redis.client.set("{bureau}:brain-file:a.md", f"{kept}\n{'kept ' * 30_000}")
    agents.write("a.md", "more", mode="append")
    assert (agents.search("lost"), agents.search("more")) == ([], [("a.md", None)])


def test_the_doctor_finds_a_wrong_record_of_appends(site):
    site.redis.client.hset("{bureau}:brain-appended", "gone.md", 1)
    assert "holds gone.md" in str(site.problems())
    site.wipe()


@pytest.mark.parametrize("seed", range(2))
def test_an_index_that_followed_the_writes_equals_a_fresh_one(site, boss, seed):
    chance = random.Random(seed)

    def text():
        scraps = chance.sample(SCRAPS, chance.choice([0, 3, len(SCRAPS)]))
        choices = [*scraps, *(f"\n{scrap}" for scrap in scraps), *(f"{word} " for word in WORDS * 8)]
        return "".join(chance.choices(choices, k=chance.choice([0, 1, 3, 100, 3000, 15_000])))

    async def afresh(services):
        searcher = services.get(Searcher)
        return [await searcher.search(BOSS, Search(q=word, k=100)) for word in WORDS]

    files = {"a.md": "", "b.md": "", "c.txt": ""}
    for turn in range(1, 41):
        file = chance.choice(list(files))
        if chance.random() < 0.9:
            boss.write(file, text(), mode="append")
        else:
            # An edit near the start that leaves every later byte where it was.
            boss.write(file, files[file].replace("alpha", "gamma", 1))
        files[file] = boss.read(file)
        if chance.random() < 0.7:
            boss.search("alpha")
        if turn % 10 == 0:
            followed = [boss.get("/api/knowledge/search", q=word, k=100)["results"] for word in WORDS]
            assert followed == site.with_services(afresh)
    assert max(map(len, files.values())) > 2 * PIECE_BYTES
