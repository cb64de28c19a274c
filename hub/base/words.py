"""Turns text into the terms that a search compares, in any script."""

import re
import unicodedata
from collections.abc import Iterator

import regex
from anyascii import anyascii
from Stemmer import Stemmer

# In bytes. Only so much of a longer word counts.
LONGEST_TERM = 32

_ACCENT = re.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u065f]+")
_ODD_LATIN = re.compile("[\u00df-\u024f]+")
# Scripts that put no space between words, and Korean, which attaches its particles.
_UNSPACED = "".join(
    rf"\p{{scx={script}}}" for script in ("Han", "Hiragana", "Katakana", "Hangul", "Thai", "Lao", "Khmer", "Myanmar")
)
_LETTER = r"[\p{L}\p{N}\p{M}]"
_STRETCH = regex.compile(rf"(?V1)([{_LETTER}&&[{_UNSPACED}]]+)|[{_LETTER}--[{_UNSPACED}]]+")
_ASCII_WORD = re.compile("[a-z0-9]+")
_HUMP = re.compile("(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")

_english = Stemmer("english")


def bare(text: str) -> str:
    """Without case or accents."""
    if text.isascii():
        return text.lower()
    # Case is folded twice, since decomposing can give capitals: the sign for megahertz becomes MHz.
    folded = unicodedata.normalize("NFKD", text.casefold()).casefold()
    return _ODD_LATIN.sub(
        lambda letters: anyascii(letters[0]).lower(), unicodedata.normalize("NFC", _ACCENT.sub("", folded))
    )


def _terms(text: str, *, with_single_letters: bool) -> Iterator[str]:
    """Words lose their English endings. Text without spaces gives each pair of neighbouring letters."""
    text = bare(text)
    if text.isascii():
        yield from _english.stemWords([word[:LONGEST_TERM] for word in _ASCII_WORD.findall(text)])
        return
    for stretch in _STRETCH.finditer(text):
        if not (letters := stretch[1]):
            yield _english.stemWord(stretch[0].encode()[:LONGEST_TERM].decode(errors="ignore"))
            continue
        yield from (letters[at : at + 2] for at in range(len(letters) - 1))
        if with_single_letters or len(letters) == 1:
            yield from letters


def terms_of_text(text: str) -> list[str]:
    """Each term once. A name such as `rotateCertificate` gives both itself and its parts."""
    parts = _HUMP.sub(" ", text)
    return list(dict.fromkeys(_terms(text if parts == text else f"{text} {parts}", with_single_letters=True)))


def terms_of_query(query: str) -> list[str]:
    return list(dict.fromkeys(_terms(query, with_single_letters=False)))
