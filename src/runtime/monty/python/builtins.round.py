_round = round


def round(number: float, ndigits: int | None = None) -> float:
    """Monty's scales a float before it rounds, and so makes 2.68 of 2.675, which is less."""
    if isinstance(number, float) and type(ndigits) is int and 0 <= ndigits < 300:
        return float(f"{number:.{ndigits}f}")
    return _round(number, ndigits)
