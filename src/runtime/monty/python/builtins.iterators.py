"""Monty's versions of these return lists, which next() does not take."""

_enumerate, _filter, _map, _zip = enumerate, filter, map, zip


def enumerate(*arguments: object, **options: object) -> object:
    return iter(_enumerate(*arguments, **options))


def filter(*arguments: object) -> object:
    return iter(_filter(*arguments))


def map(*arguments: object) -> object:
    return iter(_map(*arguments))


def zip(*arguments: object, **options: object) -> object:
    return iter(_zip(*arguments, **options))
