package dev.bobbin.cluster;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;

/**
 * Where one queue's tasks are, as one client sees them. Tasks and outcomes are JSON. Any call may
 * throw {@link ServerException}, and is then safe to repeat.
 */
interface Store extends AutoCloseable {
  /** In place of an outcome: the task has not ended. */
  String WAITING = "waiting";

  /** In place of an outcome: there is no such task. */
  String UNKNOWN = "unknown";

  /** In place of a notice's outcome: ask {@link #look}. */
  String LOOK = "";

  /** The size at which a batch is cut. */
  int BATCH_BYTES = 4 << 20;

  /** Stores all tasks whose ids are new, and returns nothing; or none, and returns the size. */
  OptionalInt submit(Map<String, String> tasksById, Duration delay);

  /** Returns the outcomes of the first ids, at least one, and watches those that are waiting. */
  List<String> look(List<String> ids);

  /** Waits a short while for outcomes of tasks that this client submitted or watches, by id. */
  Map<String, String> awaitNotices();

  /** Ends a task with this outcome unless it has one, and returns the one that stands. */
  String cancel(String id, String outcome);

  boolean retry(String id);

  /** Returns some of the tasks from this rank on, oldest first, or none if there are no more. */
  List<SetAsideTask> listSetAside(int from, int most);

  int size();

  /** Renews a lease, reclaims from dead workers, and returns the entries that the worker holds. */
  List<String> renew(String worker, Duration lease, int maxAttempts);

  /** Records what became of some tasks, and takes up to {@code wanted} more. */
  Taken exchange(String worker, List<Report> reports, int wanted);

  /** Completes when there may be work. It is a hint, and may be missed. */
  CompletableFuture<?> bell();

  /** Gives back what the worker holds, and forgets it. */
  void leave(String worker);

  @Override
  void close();

  /** A task in a worker's hands. The entry names this one delivery. */
  record Delivery(String entry, String id, int attempt, String task) {}

  /** What an exchange gave. With no delayed task, {@code nextDueMillis} is negative. */
  record Taken(List<Delivery> deliveries, boolean mayBeMore, long nextDueMillis) {}

  /** What became of a delivery. */
  record Report(Kind kind, String entry, String id, String outcome, long keepMillis) {
    enum Kind {
      ENDED,
      SET_ASIDE,
      GIVEN_BACK
    }

    static Report givenBack(String entry) {
      return new Report(Kind.GIVEN_BACK, entry, "", "", 0);
    }
  }
}
