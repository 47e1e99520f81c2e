package dev.bobbin.cluster;

import java.util.ArrayList;
import java.util.List;

/** The workers that one {@link ClusterQueue} has started. */
final class Workers {
  private final QueueSettings settings;
  private final Store store;
  private final List<ClusterWorker> started = new ArrayList<>();
  private boolean closed;

  Workers(QueueSettings settings, Store store) {
    this.settings = settings;
    this.store = store;
  }

  synchronized ClusterWorker start(WorkerSettings described) {
    if (closed) {
      throw new IllegalStateException(settings.say("is closed."));
    }
    ClusterWorker worker = new ClusterWorker(settings, described, store);
    started.removeIf(earlier -> earlier.pool().isTerminated());
    started.add(worker);
    return worker;
  }

  void close() {
    List<ClusterWorker> leaving;
    synchronized (this) {
      closed = true;
      leaving = List.copyOf(started);
    }
    // All first, or one would take tasks while another is waited for.
    leaving.forEach(ClusterWorker::takeNoMore);
    leaving.forEach(ClusterWorker::close);
  }
}
