"""The start of the program that questions.cc writes, to learn what Monty has."""

_lacking = []
_samples = ["", [], {}, set(), b"", (), 1, 1.5, ValueError("")]
_spread = [""]

_REFUSALS = ["keyword", "not yet", "not supported", "unknown encoding", "unknown error handler"]
_MISCOUNTS = ["takes ", "at most", "positional argument"]


def _is_lack(error: BaseException) -> bool:
    text = str(error)
    if isinstance(error, (AttributeError, NameError, NotImplementedError)):
        return not text.startswith("'str' object has no attribute")
    words = _REFUSALS + _MISCOUNTS if isinstance(error, TypeError) else _REFUSALS
    return any([word in text for word in words]) and "missing" not in text


def _try(use: object, values: list) -> None:
    """The arguments are dummies, so any other error shows that Monty got as far as their values."""
    for value in values:
        try:
            use(value)
            return
        except BaseException as error:
            if not _is_lack(error) and not (value == "" and isinstance(error, AttributeError)):
                return
    raise NotImplementedError


def _try_pattern(pattern: object, repeats: bool) -> None:
    if repeats and pattern.fullmatch(""):
        raise NotImplementedError


def _try_format(layout: str) -> None:
    import datetime as _dates

    moment = _dates.datetime(2001, 2, 3, 4, 5, 6, 7000, _dates.timezone.utc)
    text = moment.strftime(layout)
    if _dates.datetime.strptime(text, layout).strftime(layout) != text:
        raise NotImplementedError
