"""What a power loss leaves of Redis's append-only file."""

from pathlib import Path

MULTI = b"*1\r\n$5\r\nMULTI\r\n"


def append_only_file(data):
    return max(Path(data).glob("appendonlydir/*.incr.aof"), key=lambda path: int(path.name.split(".")[2]))


def tear(data, within, zeros=0):
    """Cut the file just after the last `within`, and fill it with zeros. Returns where that transaction began."""
    written = (path := append_only_file(data)).read_bytes()
    cut = written.rindex(within) + len(within)
    path.write_bytes(written[:cut] + bytes(zeros))
    return written.rindex(MULTI, 0, cut)


def begin_a_write(data, *command, zeros=0):
    """Add a transaction that was never acknowledged: it has this command, and ends in the middle of the next."""
    words = b"".join(b"$%d\r\n%b\r\n" % (len(word), word.encode()) for word in command)
    with append_only_file(data).open("ab") as file:
        file.write(b"%b*%d\r\n%b*3\r\n$4\r\nZA%b" % (MULTI, len(command), words, bytes(zeros)))
