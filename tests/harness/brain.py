"""What the tests of the scribe share."""

from tests.harness.waiting import until

PERSON = {
    f"GIT_{role}_{what}": value
    for role in ("AUTHOR", "COMMITTER")
    for what, value in [("NAME", "A person"), ("EMAIL", "person@example.com")]
}


def status(client):
    return client.get("/api/knowledge/status")


def drained(client):
    until(lambda: status(client)["pending"] == 0)
