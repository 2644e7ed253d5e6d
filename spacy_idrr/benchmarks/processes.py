"""Each measurement gets a new process, so that its memory and its start are its own."""

import multiprocessing
import sys
import time
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import Executor, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import ExitStack
from typing import Any, TypeVar

from ..errors import IdrrError

ResultT = TypeVar("ResultT")
# It yields the share of its work that is done, and waits there for its next turn.
Turns = Generator[float, None, ResultT]

# In a process that takes turns: its generator, and the clock's time when it was asked for.
_turns: Turns[Any]
_launched: float


def in_new_process(function: Callable[..., ResultT], *args: Any) -> ResultT:
    with _new_process() as process:
        return _call(process, function, *args)


def take_turns(jobs: Sequence[Callable[[], Turns[ResultT]]]) -> list[ResultT]:
    """Whichever job is furthest behind runs next, so a machine whose speed drifts slows them all alike."""
    with ExitStack() as stack:
        processes = [stack.enter_context(_new_process()) for _ in jobs]
        shares = {}
        for number, job in enumerate(jobs):
            shares[number] = _call(processes[number], _begin, job, time.time())
        results = {}
        while shares:
            number = min(shares, key=shares.__getitem__)
            shares[number], results[number] = _call(processes[number], _go_on)
            if shares[number] is None:
                del shares[number]
                processes[number].shutdown()
    return [results[number] for number in range(len(jobs))]


def seconds_since_launch() -> float:
    """For a job of `take_turns`. It includes starting Python and importing."""
    return time.time() - _launched


def _begin(job: Callable[[], Turns[Any]], launched: float) -> Any:
    global _turns, _launched
    _turns, _launched = job(), launched
    return next(_turns)


def _go_on() -> tuple[Any, Any]:
    """The share that is done, or else None and the result."""
    try:
        return next(_turns), None
    except StopIteration as stop:
        return None, stop.value


def _new_process() -> Executor:
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))


def _call(process: Executor, function: Callable[..., ResultT], *args: Any) -> ResultT:
    try:
        return process.submit(function, *args).result()
    except BrokenProcessPool:
        raise IdrrError("A measurement's process died. It may have run out of memory.") from None


def peak_megabytes() -> float | None:
    if sys.platform == "win32":
        return None
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (
        1e6 if sys.platform == "darwin" else 1e6 / 1024
    )
