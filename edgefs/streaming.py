"""Working through a file in batches: in order, in flat memory, and with no record left waiting."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

from edgefs.errors import EdgefsError
from edgefs.records import ReadOptions, Record, read_records

Result = TypeVar("Result")


def stream_batches(
    path: Path,
    options: ReadOptions,
    work: Callable[[list[Record]], Result],
    deliver: Callable[[Result], None],
    batch_size: int,
    threads: int,
) -> None:
    """Deliver the `work` of each batch of unlabelled records. A batch closes early when the input pauses.

    With several threads, they do the work while this one reads and delivers.
    """
    batch: list[Record] = []
    running: deque[Future[Result]] = deque()
    pool = ThreadPoolExecutor(threads)

    def dispatch(finish_all: bool) -> None:
        if batch:
            records = batch.copy()
            batch.clear()
            if threads == 1 or (finish_all and not running):
                deliver(work(records))
            else:
                running.append(pool.submit(work, records))
        while len(running) > (0 if finish_all else threads):
            deliver(running.popleft().result())

    try:
        for record in read_records(path, options, labelled=False, on_pause=dispatch):
            batch.append(record)
            if len(batch) == batch_size:
                dispatch(finish_all=False)
        dispatch(finish_all=True)
    except EdgefsError:
        dispatch(finish_all=True)  # The rows above a bad line get their answers, wherever a batch ends.
        raise
    finally:
        pool.shutdown(cancel_futures=True)
