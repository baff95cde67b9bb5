"""Divide amounts of money, held as whole cents."""

from collections.abc import Sequence


def allocate(total: int, weights: Sequence[int]) -> list[int]:
    """Split total in proportion to weights."""
    if any(weight < 0 for weight in weights) or not any(weights):
        raise ValueError("weights must be non-negative and not all zero")
    whole = sum(weights)
    amount = abs(total)
    shares = [amount * weight // whole for weight in weights]
    ranked = sorted(range(len(weights)), key=lambda i: -(amount * weights[i] % whole))
    for index in ranked[: amount - sum(shares)]:
        shares[index] += 1
    return [-share for share in shares] if total < 0 else shares


def format_cents(cents: int) -> str:
    """Write an amount such as -1,234.50."""
    units, fraction = divmod(abs(cents), 100)
    sign = "-" if cents < 0 else ""
    return f"{sign}{units:,}.{fraction:02d}"
