def printable(text: str) -> str:
    """Users' text must not drive a terminal."""
    return "".join(letter if letter.isprintable() else "\ufffd" for letter in text)
