package dev.bobbin.internal.workers;

import java.util.ArrayList;
import java.util.List;

/**
 * The running and starting workers of a {@link WorkerSet}, guarded by its lock. Only {@link #add}
 * allocates, so workers can be woken and removed when the heap is full.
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
