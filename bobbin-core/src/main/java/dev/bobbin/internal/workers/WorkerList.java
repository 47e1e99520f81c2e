package dev.bobbin.internal.workers;

import java.util.ArrayList;
import java.util.List;

/**
 * A workers's workers, running or starting, under its lock. Only {@link #add} needs the heap, so a
 * worker can be called or let go when the heap is full.
 */
final class WorkerList {
  private final List<Worker> workers = new ArrayList<>();

  int size() {
    return workers.size();
  }

  void add(Worker worker) {
    worker.indexInList = workers.size();
    workers.add(worker);
  }

  void remove(Worker worker) {
    Worker last = workers.remove(workers.size() - 1);
    if (last != worker) {
      last.indexInList = worker.indexInList;
      workers.set(last.indexInList, last);
    }
  }

  /** Makes the idle workers read the limits and the run state again. */
  void wakeAll() {
    for (int i = 0; i < workers.size(); i++) {
      workers.get(i).source().wake();
    }
  }
}
