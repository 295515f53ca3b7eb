"""How many workers suit the hardware."""

BYTES_PER_WORKER = 2**30
_MOST_DEFAULT_WORKERS = 16  # on larger machines each gets more threads instead
_PARSERS_PER_GPU = 16


def at_most(limit: int | None, number: int) -> int:
    return number if limit is None else min(limit, number)


def worker_room(cpus: float, memory: float) -> int:
    return int(min(cpus, memory // BYTES_PER_WORKER))


def pool_shape(wanted: int | None, cpus: int, memory: int) -> tuple[int, int]:
    """How many workers on one machine, and how many threads for each."""
    workers = wanted or max(1, min(worker_room(cpus, memory), _MOST_DEFAULT_WORKERS))
    return workers, max(1, cpus // workers)


def parser_count(room: int, gpus: int) -> int:
    """Each GPU's own worker keeps a core busy too."""
    return max(1, min(room - gpus, _PARSERS_PER_GPU * gpus))
