"""Running slow tasks, such as loading a model, outside the UI thread."""

from collections.abc import Callable
from concurrent.futures import Future, wait
from contextvars import copy_context
from threading import Semaphore, Thread

INLINE_TIMEOUT = 0.03  # seconds
MAX_RUNNING_TASK_COUNT = 2  # one slow task does not block the next, and key repeat starts few tasks


class BackgroundRunner[Result]:
    """A runner of tasks in daemon threads, which do not block exit. It retains only the latest
    result.
    """

    def __init__(self) -> None:
        self.pending_future: Future[Result] | None = None
        self._semaphore = Semaphore(MAX_RUNNING_TASK_COUNT)

    def start_task(self, task: Callable[[], Result]) -> None:
        """Start `task`, and wait up to INLINE_TIMEOUT seconds, so that a fast task completes before
        the next key event.
        """
        future: Future[Result] = Future()
        self.pending_future = future

        def run_task() -> None:
            with self._semaphore:
                try:
                    if self.pending_future is future:
                        future.set_result(task())
                except Exception as error:  # future.result() raises it again
                    future.set_exception(error)

        Thread(target=run_task, daemon=True, context=copy_context()).start()
        wait([future], INLINE_TIMEOUT)

    def pop_finished_future(self) -> Future[Result] | None:
        """Remove and return the latest task's future if it is done, and else return None."""
        if self.pending_future is None or not self.pending_future.done():
            return None
        future, self.pending_future = self.pending_future, None
        return future
