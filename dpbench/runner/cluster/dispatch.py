"""Hands each free worker its next task.

Dask would queue several on a worker and run one for each thread. Here a worker gets one, with all
its threads, and only when its machine has the cores and the memory to spare.
"""

import logging
import pickle
from collections import Counter, defaultdict, deque
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass, field
from threading import Event
from uuid import uuid4

import cloudpickle
import dask
from distributed import Client, Future, KilledWorker, Queue

from dpbench.errors import InputError, describe
from dpbench.runner.backlog import Backlog, Group
from dpbench.runner.cluster.host import Host, describe_host
from dpbench.runner.cluster.setup import Setup
from dpbench.runner.cluster.worker import compute
from dpbench.runner.task import Failed

log = logging.getLogger("dpbench")
_SECONDS_BETWEEN_LOOKS = 0.25
_ATTEMPTS = 3


@dataclass(eq=False)
class _Worker:
    address: str
    host: Host
    allowed: int
    """The threads that it was started with."""
    future: Future | None = None
    group: Group = field(default_factory=list)
    """Its present or last task's cells, for which it has these threads and bytes."""
    threads: int = 0
    need: int = 0


class Dispatcher:
    """Computes a backlog on whichever workers a scheduler has at the time."""

    def __init__(
        self,
        client: Client,
        setup: Setup,
        backlog: Backlog,
        revive: Callable[[int], None] = lambda joined: None,
    ) -> None:
        self._client, self._setup, self._backlog, self._revive = client, setup, backlog, revive
        self._name = f"dpbench-{uuid4().hex}"
        self._queue = Queue(self._name, client)
        self._idle = Queue(f"{self._name}-idle", client)
        self._lent: list[_Worker] = []
        self._received: deque[bytes] = deque()
        self._ended = Event()
        self._workers: dict[str, _Worker] = {}
        self._seen: set[str] = set()
        self._refusals: dict[str, str] = {}
        self._deaths: Counter[str] = Counter()
        self._waiting: dict[object, deque[Group]] = defaultdict(deque)
        for group in backlog.groups:
            self._waiting[_stream(group)].append(group)

    def run(self) -> None:
        """Until every cell is stored or has failed."""
        models_are_large = {"distributed.admin.large-graph-warning-threshold": "10 GB"}
        with closing(self._queue), closing(self._idle), dask.config.set(models_are_large):
            try:
                while self._waiting or self._busy():
                    self._step()
            except KeyboardInterrupt:
                with suppress(OSError):
                    self._receive()
                raise

    def _step(self) -> None:
        self._ended.wait(_SECONDS_BETWEEN_LOOKS)
        self._ended.clear()
        present = self._client.nthreads()
        ended = [w for w in self._busy() if w.future and w.future.done()]
        self._receive()  # After the look, so that all that an ended task sent has come.
        for worker in list(self._workers.values()):
            if worker.address not in present:
                del self._workers[worker.address]
                self._settle(worker, died=True)
            elif worker in ended:
                self._settle(worker, died=False)
        self._meet(present)
        for worker in self._workers.values():
            if self._waiting and not worker.future:
                self._assign(worker)
        if not self._waiting:
            self._lend_the_idle()
        self._revive(len(self._seen))

    def _busy(self) -> list[_Worker]:
        return [worker for worker in self._workers.values() if worker.future]

    def _receive(self) -> None:
        self._received += self._queue.get(batch=True)
        while self._received:
            self._backlog.keep(pickle.loads(self._received[0]))
            self._received.popleft()

    def _meet(self, present: dict[str, int]) -> None:
        known = self._workers.keys() | self._refusals.keys()
        if new := [address for address in present if address not in known]:
            self._seen.update(new)
            hosts = self._client.run(describe_host, workers=new, on_error="return")
            for address, host in hosts.items():
                if isinstance(host, Host):
                    self._workers[address] = _Worker(address, host, present[address])
                elif not isinstance(host, OSError | KeyError):  # Those mean that it has just left.
                    self._refuse(address, host)
        if self._waiting and self._seen and self._seen <= self._refusals.keys():
            raise InputError(f"no worker can run this suite: {_summary(self._refusals)}")

    def _refuse(self, address: str, error: BaseException) -> None:
        self._workers.pop(address, None)
        self._refusals[address] = describe(error)
        log.warning("the worker %s is left out: %s", address, describe(error))

    def _assign(self, worker: _Worker) -> None:
        stream = self._best_stream(worker)
        group = self._waiting[stream][0]
        threads, need = self._threads(worker), max(self._backlog.needs[cell] for cell in group)
        if not _has_room(worker.host, threads, need, self._busy()):
            return
        self._waiting[stream].popleft()
        if not self._waiting[stream]:
            del self._waiting[stream]
        task = cloudpickle.dumps(self._backlog.start(group))
        # If a worker that has been lent could borrow, two might wait for each other.
        arguments = self._name, self._setup, threads, task, not self._lent
        future = self._client.submit(compute, *arguments, workers=[worker.address], pure=False)
        future.add_done_callback(lambda _: self._ended.set())
        worker.future, worker.group, worker.threads, worker.need = future, group, threads, need

    def _best_stream(self, worker: _Worker) -> object:
        """The one whose labels the worker holds, or else one that no other is labelling."""
        if (last := _stream(worker.group)) in self._waiting:
            return last
        taken = {_stream(other.group) for other in self._busy()}
        return next((s for s in self._waiting if s not in taken), next(iter(self._waiting)))

    def _lend_the_idle(self) -> None:
        """Offer them to the tasks that are still running, for parts of their large fits."""
        for worker in self._workers.values():
            busy, threads = self._busy(), self._threads(worker)
            if busy and not worker.future and worker not in self._lent:
                need = max(other.need for other in busy)
                if _has_room(worker.host, threads, need, busy + self._lent):
                    worker.threads, worker.need = threads, need
                    self._lent.append(worker)
                    self._idle.put((worker.address, threads))

    def _threads(self, worker: _Worker) -> int:
        rivals = sum(worker.host.overlaps(other.host) for other in self._workers.values())
        return max(1, min(worker.allowed, len(worker.host.cores) // rivals))

    def _settle(self, worker: _Worker, died: bool) -> None:
        """Put back whatever the worker's task left undone."""
        future, worker.future = worker.future, None
        left = self._backlog.left(worker.group) if future else []
        if future is None or not left:
            return
        error = future.exception() if future.status == "error" else None
        future.cancel()
        if error and not died and not isinstance(error, KilledWorker):
            self._refuse(worker.address, error)
        else:
            log.warning("the worker %s stopped during %s", worker.address, left[0].method)
            self._deaths[left[-1].key] += 1
            if self._deaths[left[-1].key] >= _ATTEMPTS:
                reason = InputError(f"{_ATTEMPTS} workers died on it, perhaps for lack of memory")
                for cell in left:
                    self._backlog.keep(Failed(cell.key, reason))
                return
        self._waiting[_stream(left)].appendleft(left)


def _has_room(host: Host, threads: int, need: int, working: list[_Worker]) -> bool:
    beside = [worker for worker in working if worker.host.name == host.name]
    threads += sum(worker.threads for worker in beside if worker.host.overlaps(host))
    need += sum(worker.need for worker in beside)
    return not beside or (threads <= len(host.cores) and need <= host.memory)


def _stream(group: Group) -> object:
    """Groups with the same stream have their instances and labels in common."""
    return (group[0].source, group[0].seed) if group else None


def _summary(refusals: dict[str, str]) -> str:
    example = {reason: address for address, reason in refusals.items()}
    return "; ".join(f"{address}: {reason}" for reason, address in example.items())
