def printable(text: str) -> str:
    """Keeps control characters in users' text from reaching a terminal."""
    return "".join(letter if letter.isprintable() else "\ufffd" for letter in text)
