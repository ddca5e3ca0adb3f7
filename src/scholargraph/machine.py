"""How many cores and how much memory this process may use, and how it spares them."""

import contextlib
import gc
import os
from collections.abc import Iterator

_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")
_THREADS = "/proc/self/task"
_NICE = 10  # about a tenth of a busy core, so that it cannot starve


@contextlib.contextmanager
def rare_collections() -> Iterator[None]:
    """Collect garbage rarely. A load makes millions of small objects, and next to no cycles."""
    usual = gc.get_threshold()
    gc.set_threshold(200_000, 50, 100)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


def give_way(thread_name: str) -> None:
    """Lower the priority of this process's threads of that name. Only Linux can."""
    for thread in os.listdir(_THREADS) if os.path.isdir(_THREADS) else ():
        with contextlib.suppress(OSError), open(f"{_THREADS}/{thread}/comm", "rb") as name:
            if name.read().startswith(thread_name.encode()):
                os.setpriority(os.PRIO_PROCESS, int(thread), _NICE)


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def usable_memory() -> int | None:
    """Return the bytes of memory that this machine or its container has, or None if it does not say."""
    limits = []
    with contextlib.suppress(AttributeError, OSError, ValueError):
        limits.append(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"))
    for path in _CONTAINER_LIMITS:
        with contextlib.suppress(OSError, ValueError), open(path, "rb") as limit:
            limits.append(int(limit.read()))
    return min(limits, default=None)
