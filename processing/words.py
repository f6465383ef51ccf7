"""
Cuts text into the units that entities are made of, each with its character offsets and its token ids.

Every word is tokenised alone, as if after a space. So offsets never depend on what a tokenizer normalises or does not
know, "Paris, France" and "Paris , France" are the same input, and a literal "[SEP]" is three ordinary words.
"""

import unicodedata
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

import regex

_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
_LETTER = rf"[[\p{{L}}\p{{N}}]--{_UNSPACED}]"
_JOINER = r"[\u00ad\u200c\u200d\u2060]"
# A run of up to 48 letters and digits, or else any one visible character with its combining marks.
WORD = regex.compile(
    rf"(?:{_LETTER}\p{{M}}*(?:{_JOINER}+(?={_LETTER}))?){{1,48}}|(?=[^\s\p{{Cc}}\p{{Cf}}])\X", regex.V1
)
_SURROGATE = regex.compile(r"\p{Cs}")
_WORDS_PER_CALL = 512
_WORDS_REMEMBERED = 20_000


class Unit(NamedTuple):
    """`text[start:end]` and its tokens: a word, or a piece of one."""

    start: int
    end: int
    ids: list[int]


def encodable(text: str) -> str:
    """The text with the same offsets and without lone surrogates, which libraries written in Rust refuse."""
    return _SURROGATE.sub("\ufffd", text)


class UnitSplitter:
    """
    Args:
        tokenizer: A fast tokenizer.
        max_tokens: A word with more tokens than this reads as the unknown token, as overlong words do in WordPiece.
        split_words: Make each word piece a unit, for data whose entities end inside words.
    """

    def __init__(self, tokenizer: Any, max_tokens: int, split_words: bool = False) -> None:
        self.tokenizer = tokenizer
        self.max_tokens = max_tokens
        self.split_words = split_words
        self.unknown = [tokenizer.pad_token_id if tokenizer.unk_token_id is None else tokenizer.unk_token_id]
        self.known: dict[str, list[Unit]] = {}

    def __call__(self, text: str, start: int = 0, end: int | None = None) -> Iterator[Unit]:
        matches = WORD.finditer(text, start, end)
        while words := [(match.start(), match[0]) for match in islice(matches, _WORDS_PER_CALL)]:
            if len(self.known) > _WORDS_REMEMBERED:
                self.known = {}
            self._learn([word for word in {word for _, word in words} if word not in self.known])
            yield from [Unit(at + first, at + last, ids) for at, word in words for first, last, ids in self.known[word]]

    def _learn(self, words: list[str]) -> None:
        if not words:
            return
        # Composing accents would move the offsets inside a word, which pieces need.
        spelt = words if self.split_words else [unicodedata.normalize("NFC", word) for word in words]
        encoded = self.tokenizer(
            [" " + encodable(word) for word in spelt],
            add_special_tokens=False,
            return_offsets_mapping=self.split_words,
            return_attention_mask=False,
            return_token_type_ids=False,
            verbose=False,
        )
        for index, (word, ids) in enumerate(zip(words, encoded["input_ids"], strict=True)):
            if not 0 < len(ids) <= self.max_tokens:
                self.known[word] = [Unit(0, len(word), self.unknown)]
            elif self.split_words:
                self.known[word] = _pieces(word, ids, encoded["offset_mapping"][index])
            else:
                self.known[word] = [Unit(0, len(word), ids)]


def _pieces(word: str, ids: list[int], offsets: list[tuple[int, int]]) -> list[Unit]:
    """Cut a word wherever one token stops and the next begins between two whole characters."""
    between = {match.start() for match in regex.finditer(r"\X", word)}
    units, start, first = [], 0, 0
    for index in range(1, len(ids)):
        cut = offsets[index][0] - 1  # the offsets count the leading space
        if cut > start and cut in between and offsets[index - 1][1] <= offsets[index][0]:
            units.append(Unit(start, cut, ids[first:index]))
            start, first = cut, index
    return [*units, Unit(start, len(word), ids[first:])]
