"""Monty's own versions of these cannot compare paths, or run a key that looks at files."""

from pathlib import Path as _Path

_sorted, _min, _max = sorted, min, max


def _comparable(value: object) -> object:
    if isinstance(value, _Path):
        return str(value).split("/")
    if isinstance(value, (tuple, list)):
        return [_comparable(item) for item in value]
    return value


def _keys(items: list, key: object) -> list:
    return [_comparable(item if key is None else key(item)) for item in items]


def sorted(items: list, *, key: object = None, reverse: bool = False) -> list:
    items = list(items)
    keys = _keys(items, key)
    return [items[i] for i in _sorted(range(len(items)), key=lambda i: keys[i], reverse=reverse)]


def _pick(choose: object, values: tuple, key: object, default: dict) -> object:
    items = list(values[0] if len(values) == 1 else values)
    if not items:
        return choose(items, **default)
    keys = _keys(items, key)
    return items[choose(range(len(items)), key=lambda i: keys[i])]


def min(*values: object, key: object = None, **default: object) -> object:
    return _pick(_min, values, key, default)


def max(*values: object, key: object = None, **default: object) -> object:
    return _pick(_max, values, key, default)
