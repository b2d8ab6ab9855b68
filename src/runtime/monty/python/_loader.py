"""Loads the other files here, each into globals of its own that a program cannot shadow.

They get `host`, which is ProgramHost::CallFunction, and `need`.
"""

_modules = {}


class module:
    pass


def need(name: str) -> module:
    if name not in _modules:
        space = {"host": host, "need": need, "__name__": name}
        exec(host("source", name), space)
        _modules[name] = loaded = module()
        for key, value in space.items():
            setattr(loaded, key, value)
    return _modules[name]


def extend(name: str, native_members: str) -> module:
    loaded = need(name)
    for key in native_members.split():
        try:
            setattr(loaded, key, eval("native." + key, {"native": loaded._native}))
        except AttributeError:
            pass  # The program hears of it if it gets that far.
    return loaded


def member(loaded: module, key: str) -> object:
    if not hasattr(loaded, key):
        raise ImportError(f"cannot import name '{key}' from '{loaded.__name__}'")
    return getattr(loaded, key)
