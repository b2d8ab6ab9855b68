import math as _math

StatisticsError = ValueError


def _scaled(data: list, least: int, name: str) -> tuple[list[int], int]:
    """The numbers as integers over one denominator, so that sums are exact as in CPython."""
    if len(data) < least:
        points = "one data point" if least == 1 else "two data points"
        raise StatisticsError(f"{name} requires at least {points}")
    if not all([isinstance(x, (int, float)) for x in data]):
        raise TypeError(f"on Monty, {name} takes only int and float")
    ratios = [_ratio(x) for x in data]
    scale = max([denominator for _, denominator in ratios])
    return [numerator * (scale // denominator) for numerator, denominator in ratios], scale


def _ratio(x: float) -> tuple[int, int]:
    if isinstance(x, int):
        return int(x), 1
    fraction, exponent = _math.frexp(x)
    numerator, shift = int(fraction * 2**53), exponent - 53
    return (numerator << shift, 1) if shift >= 0 else (numerator, 1 << -shift)


def _quotient(numerator: int, denominator: int, data: list) -> float:
    exact = numerator % denominator == 0 and all([isinstance(x, int) for x in data])
    return numerator // denominator if exact else numerator / denominator


def _spread(data: list, lost: int, name: str) -> tuple[int, int]:
    values, scale = _scaled(data, lost + 1, name)
    count = len(values)
    squares = count * sum([x * x for x in values]) - sum(values) ** 2
    return squares, count * (count - lost) * scale * scale


def _root(numerator: int, denominator: int) -> float:
    bits = 128 + len(bin(denominator))
    return _math.isqrt((numerator << 2 * bits) // denominator) / (1 << bits)


def mean(data: list) -> float:
    data = list(data)
    values, scale = _scaled(data, 1, "mean")
    return _quotient(sum(values), len(values) * scale, data)


def median(data: list) -> float:
    data = sorted(data)
    if not data:
        raise StatisticsError("no median for empty data")
    middle = len(data) // 2
    return data[middle] if len(data) % 2 else (data[middle - 1] + data[middle]) / 2


def variance(data: list) -> float:
    data = list(data)
    return _quotient(*_spread(data, 1, "variance"), data)


def pvariance(data: list) -> float:
    data = list(data)
    return _quotient(*_spread(data, 0, "pvariance"), data)


def stdev(data: list) -> float:
    return _root(*_spread(list(data), 1, "stdev"))


def pstdev(data: list) -> float:
    return _root(*_spread(list(data), 0, "pstdev"))
