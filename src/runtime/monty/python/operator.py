def _getter(get: object, keys: tuple) -> object:
    if len(keys) == 1:
        return lambda value: get(value, keys[0])
    return lambda value: tuple([get(value, key) for key in keys])


def _attribute(value: object, path: str) -> object:
    for name in path.split("."):
        value = getattr(value, name)
    return value


def itemgetter(*keys: object) -> object:
    return _getter(lambda value, key: value[key], keys)


def attrgetter(*paths: str) -> object:
    return _getter(_attribute, paths)


def add(a: object, b: object) -> object:
    return a + b


def sub(a: object, b: object) -> object:
    return a - b


def mul(a: object, b: object) -> object:
    return a * b


def truediv(a: object, b: object) -> object:
    return a / b
