import time
from collections.abc import Callable
from typing import TypeVar

from .errors import GaveUp, Transient
from .policy import Policy

T = TypeVar("T")


def retry(
    action: Callable[[], T],
    policy: Policy,
    now: Callable[[], float] = time.monotonic,
    sleep: Callable[[float], None] = time.sleep,
) -> T:
    """Call action until it succeeds or the policy runs out."""
    started = now()
    attempt = 0
    while True:
        attempt += 1
        try:
            return action()
        except Transient as error:
            wait = max(policy.delay(attempt), error.retry_after or 0.0)
            if attempt == policy.attempts or now() - started + wait > policy.deadline:
                raise GaveUp(attempt) from error
            sleep(wait)
