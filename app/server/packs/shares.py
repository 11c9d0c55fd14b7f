"""Giving a table a share of a pack, so that a lesson's neighbours, retakes and rematches meet different items.

A share is a small pack of its own, stored with its table. So a game deals as it does anywhere, and its replay stands
alone.
"""

import threading
from collections import Counter
from collections.abc import Mapping
from hashlib import blake2b
from itertools import islice, product
from typing import Any, NamedTuple

from cachetools import LRUCache, cached

from app.content.packs import (
    Catalogue,
    CatalogueObject,
    CatalogueTrait,
    Content,
    Objects,
    PackObject,
    Question,
    Questions,
    Words,
    identity,
)
from app.content.question_ids import question_id
from app.engine.random import Stream
from app.engine.text import fold
from app.server.packs.content_cache import Snapshot

_LOOKS_PER_KIND = 48  # of the catalogue: thousands of objects in all, without listing every mix of traits


class _Look(NamedTuple):
    """One object of the catalogue, with one trait from each of its lists."""

    kind: CatalogueObject
    traits: tuple[CatalogueTrait, ...]

    def as_entry(self) -> CatalogueObject:
        return self.kind.model_copy(update={"choices": [[trait] for trait in self.traits]})


class _Item(NamedTuple):
    key: str
    family: str  # items that are alike, as the looks of one object are, go to different tables while they can
    value: Any


def item_key(item: object) -> str:
    """Name a word or an object by its text and a question by its id, briefly, since what was met is stored."""
    match item:
        case Question():
            parts = [question_id(item)]
        case PackObject():
            name, traits = identity(item.name, item.traits)
            parts = [name, *sorted(traits)]
        case _:
            parts = [fold(str(item))]
    return blake2b("\0".join(parts).encode(), digest_size=6).hexdigest()


def _list_items(snapshot: Snapshot) -> list[_Item]:
    match content := snapshot.content:
        case Catalogue():
            looks = (_Look(kind, each) for kind in content.objects for each in _spread(kind))
            return [_Item(item_key(_as_object(look)), look.kind.key, look) for look in looks]
        case Words() | Questions() | Objects():
            return [
                _Item(item_key(each), str(index), each) for index, each in enumerate(getattr(content, content.kind))
            ]
    return []


_items = cached(LRUCache(8), key=lambda snapshot: snapshot.hash, lock=threading.Lock())(_list_items)


def item_keys(share: Snapshot) -> list[str]:
    """Name each item of a share. Shares are small and many, so they stay out of the cache of whole packs' items."""
    return [item.key for item in _list_items(share)]


def _spread(kind: CatalogueObject) -> list[tuple[CatalogueTrait, ...]]:
    looks = list(product(*kind.choices))
    return looks if len(looks) <= _LOOKS_PER_KIND else Stream(kind.key).sample(looks, _LOOKS_PER_KIND)


def _as_object(look: _Look) -> PackObject:
    return PackObject.model_construct(name=look.kind.name, traits=[trait.text for trait in look.traits], aliases=[])


def _pack_of(content: Content, values: list[Any]) -> Content:
    if isinstance(content, Catalogue):
        return content.model_copy(update={"objects": [look.as_entry() for look in values]})
    return content.model_copy(update={content.kind: values})


class Stock:
    """A pack that is being dealt out: what nobody has met first, in an order drawn from `random`.

    `staleness` says, for the key of an item that has been met, how much it should be avoided.
    """

    def __init__(self, snapshot: Snapshot, random: Stream, staleness: Mapping[str, int]) -> None:
        self.tables_overlap = False
        self.repeats_earlier = False
        self._snapshot = snapshot
        self._staleness = staleness
        self._dealt = 0
        shuffled, passes, places = random.shuffled(_items(snapshot)), Counter[str](), dict[str, int]()

        def place(item: _Item) -> tuple[int, int, int]:
            passes[item.family] += 1
            return staleness.get(item.key, 0), passes[item.family], places.setdefault(item.family, len(places))

        placed = sorted((place(item), item) for item in shuffled)
        self._order = [item for _, item in placed]
        self.unseen = sum(each[:2] == (0, 1) for each, _ in placed)
        """How many come first that have not been met, and are not alike."""

    def take(self, count: int) -> Snapshot:
        """Give the next items as a pack. Past the last, it goes round again."""
        if not (size := len(self._order)):
            return self._snapshot
        start = self._dealt % size
        taken = list(islice(self._order[start:] + self._order[:start], count))
        self.tables_overlap |= self._dealt > 0 and self._dealt + count > size
        self.repeats_earlier |= any(item.key in self._staleness for item in taken)
        self._dealt += len(taken)
        return Snapshot.of(_pack_of(self._snapshot.content, [item.value for item in taken]))
