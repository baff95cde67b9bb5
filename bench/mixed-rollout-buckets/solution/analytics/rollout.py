"""The service's rollout decisions, repeated offline for reports."""


def bucket(flag: str, user: str) -> int:
    digest = 0x811C9DC5
    # The service folds only ASCII letters, as bytes.lower does.
    for byte in flag.encode() + b":" + user.encode().strip(b" \t").lower():
        digest = (digest ^ byte) * 0x01000193 % 2**32
    return digest % 10000


def enabled(flag: str, user: str, percent: float) -> bool:
    # Go rounds halves away from zero; Python's round goes to the even side.
    whole, fraction = divmod(percent * 100, 1)
    return bucket(flag, user) < whole + (fraction >= 0.5)
