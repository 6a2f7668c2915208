"""A bounded cache for a method whose only argument is a word.

The model and the results are read-only, so the cache cannot go stale. It is left out of pickles.

To do without it, delete each `@cache_by_word`.

>>> class Model:
...     @cache_by_word
...     def list_letters(self, word):
...         return tuple(word)
>>> model = Model()
>>> model.list_letters("owl") is model.list_letters("owl")
True
"""

from collections.abc import Callable
from functools import cached_property, lru_cache, partial, wraps
from typing import Any

MAX_WORD_COUNT = 100_000  # for each model; the least recently used word is dropped


def cache_by_word[Result](
    method: Callable[[Any, str], Result],
) -> cached_property[Callable[[str], Result]]:
    """Wrap `method` in a per-instance `lru_cache`, which is freed with the instance."""

    @wraps(method)
    def build_cache(model: object) -> Callable[[str], Result]:
        return lru_cache(MAX_WORD_COUNT)(partial(method, model))

    return cached_property(build_cache)
