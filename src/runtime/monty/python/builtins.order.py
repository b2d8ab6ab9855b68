"""A key that looks at files cannot run inside Monty's own versions of these."""

_sorted, _min, _max = sorted, min, max


def sorted(items: list, *, key: object = None, reverse: bool = False) -> list:
    items = list(items)
    keys = items if key is None else [key(item) for item in items]
    return [items[i] for i in _sorted(range(len(items)), key=lambda i: keys[i], reverse=reverse)]


def _pick(choose: object, values: tuple, key: object, default: dict) -> object:
    items = list(values[0] if len(values) == 1 else values)
    if key is None or not items:
        return choose(items, **default)
    keys = [key(item) for item in items]
    return items[choose(range(len(items)), key=lambda i: keys[i])]


def min(*values: object, key: object = None, **default: object) -> object:
    return _pick(_min, values, key, default)


def max(*values: object, key: object = None, **default: object) -> object:
    return _pick(_max, values, key, default)
