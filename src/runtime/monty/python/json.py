import json as _native


def _plain(value: object, default: object) -> object:
    if value is None or isinstance(value, (str, int, float)):
        return value
    if isinstance(value, dict):
        return {key: _plain(item, default) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [_plain(item, default) for item in value]
    return _plain(default(value), default)


def dumps(value: object, *, default: object = None, **options: object) -> str:
    return _native.dumps(value if default is None else _plain(value, default), **options)


def dump(value: object, file: object, **options: object) -> None:
    file.write(dumps(value, **options))


def load(file: object, **options: object) -> object:
    return _native.loads(file.read(), **options)


class _Decoder:
    JSONDecodeError = _native.JSONDecodeError


decoder = _Decoder
