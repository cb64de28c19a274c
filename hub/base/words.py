"""Turns text into the terms that a search compares, in any script."""

import re
import unicodedata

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
_UNSPACED_TEXT = regex.compile(rf"(?V1)[{_LETTER}&&[{_UNSPACED}]]+")
_SPACED_WORD = regex.compile(rf"(?V1)[{_LETTER}--[{_UNSPACED}]]+")
_ASCII_WORD = re.compile(f"([a-z0-9]{{1,{LONGEST_TERM}}})[a-z0-9]*")
# A capital that begins a part of a name: after a small letter, or as the last of several capitals.
_HUMP = re.compile("[A-Z](?:(?<=[a-z].)|(?<=[A-Z].)(?=[a-z]{2}))")

# With no cache, which costs more than it saves once there are many words.
_english = Stemmer("english", 0)


def bare(text: str) -> str:
    """Without case or accents."""
    if text.isascii():
        return text.lower()
    # Case is folded twice, since decomposing can give capitals: the sign for megahertz becomes MHz.
    folded = unicodedata.normalize("NFKD", text.casefold()).casefold()
    return _ODD_LATIN.sub(
        lambda letters: anyascii(letters[0]).lower(), unicodedata.normalize("NFC", _ACCENT.sub("", folded))
    )


def _terms(text: str, *, with_single_letters: bool) -> list[str]:
    """Words lose their English endings. Text without spaces gives each pair of neighbouring letters."""
    text, terms = bare(text), list[str]()
    if text.isascii():
        words = _ASCII_WORD.findall(text)
    else:
        words = [word.encode()[:LONGEST_TERM].decode(errors="ignore") for word in _SPACED_WORD.findall(text)]
        for letters in _UNSPACED_TEXT.findall(text):
            terms += (letters[at : at + 2] for at in range(len(letters) - 1))
            if with_single_letters or len(letters) == 1:
                terms += letters
    return list(dict.fromkeys(_english.stemWords(dict.fromkeys(words)) + terms))


def terms_of_text(text: str) -> list[str]:
    """Each term once. A name such as `rotateCertificate` gives both itself and its parts."""
    parts, count = _HUMP.subn(r" \g<0>", text)
    return _terms(f"{text} {parts}" if count else text, with_single_letters=True)


def terms_of_query(query: str) -> list[str]:
    return _terms(query, with_single_letters=False)
