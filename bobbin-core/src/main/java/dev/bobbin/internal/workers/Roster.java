package dev.bobbin.internal.workers;

import java.util.ArrayList;
import java.util.List;

/**
 * A crew's workers, running or starting, under its lock. Only {@link #add} needs the heap, so a
 * worker can be called or let go when the heap is full.
 */
final class Roster {
  private final List<Worker> workers = new ArrayList<>();

  int size() {
    return workers.size();
  }

  void add(Worker worker) {
    worker.placeInRoster = workers.size();
    workers.add(worker);
  }

  void remove(Worker worker) {
    Worker last = workers.remove(workers.size() - 1);
    if (last != worker) {
      last.placeInRoster = worker.placeInRoster;
      workers.set(last.placeInRoster, last);
    }
  }

  /** Makes the idle workers read the limits and the run state again. */
  void rouseAll() {
    for (int i = 0; i < workers.size(); i++) {
      workers.get(i).feed().rouse();
    }
  }
}
