package dev.bobbin.cluster;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.OptionalInt;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;

/** The embedded store. Its workers cannot die without it, so it has no leases and no set-aside. */
final class MemoryStore implements Store {
  private static final long NOTICE_WAIT_MILLIS = 1_000;

  private final QueueSettings settings;
  private final long origin = System.nanoTime();
  private final Map<String, Queued> tasks = new HashMap<>();
  private final NavigableSet<Timed> waiting = new TreeSet<>(Timed.ORDER);
  private final Map<String, Held> heldByEntry = new HashMap<>();
  private final Map<String, String> outcomes = new HashMap<>();
  private final NavigableSet<Timed> expiries = new TreeSet<>(Timed.ORDER);
  private final List<CompletableFuture<?>> bells = new ArrayList<>();
  private Map<String, String> notices = new HashMap<>();
  private long serial;
  private boolean closed;

  private record Timed(long nanos, long serial, String id) {
    static final Comparator<Timed> ORDER =
        Comparator.comparingLong(Timed::nanos).thenComparingLong(Timed::serial);

    String entry() {
      return Long.toString(serial);
    }
  }

  private record Queued(Timed due, String json) {}

  private record Held(String worker, Timed due) {}

  MemoryStore(QueueSettings settings) {
    this.settings = settings;
  }

  @Override
  public synchronized OptionalInt submit(Map<String, String> tasksById, Duration delay) {
    long fresh = tasksById.keySet().stream().filter(id -> stateOf(id).equals(UNKNOWN)).count();
    if (tasks.size() + fresh > settings.capacity()) {
      return OptionalInt.of(tasks.size());
    }
    tasksById.forEach((id, json) -> {
      if (stateOf(id).equals(UNKNOWN)) {
        Timed due = after(delay, id);
        tasks.put(id, new Queued(due, json));
        enqueue(due);
      } else {
        notices.putIfAbsent(id, LOOK);
        notifyAll();
      }
    });
    return OptionalInt.empty();
  }

  @Override
  public synchronized List<String> look(List<String> ids) {
    return ids.stream().map(this::stateOf).toList();
  }

  @Override
  public synchronized Map<String, String> awaitNotices() {
    try {
      while (notices.isEmpty() && !closed) {
        wait(NOTICE_WAIT_MILLIS);
        expireOutcomes();
      }
    } catch (InterruptedException closing) {
      Thread.currentThread().interrupt();
    }
    Map<String, String> taken = notices;
    notices = new HashMap<>();
    return taken;
  }

  @Override
  public synchronized String cancel(String id, String outcome) {
    Queued task = tasks.get(id);
    if (task == null) {
      return stateOf(id);
    }
    waiting.remove(task.due());
    heldByEntry.remove(task.due().entry());
    finish(id, outcome, settings.keepResults());
    return outcome;
  }

  @Override
  public boolean retry(String id) {
    return false;
  }

  @Override
  public List<SetAsideTask> listSetAside(int from, int most) {
    return List.of();
  }

  @Override
  public synchronized int size() {
    return tasks.size();
  }

  @Override
  public synchronized List<String> renew(String worker, Duration lease, int maxAttempts) {
    return entriesOf(worker);
  }

  @Override
  public synchronized Taken exchange(String worker, List<Report> reports, int wanted) {
    reports.forEach(this::record);
    List<Delivery> deliveries = new ArrayList<>();
    while (!waiting.isEmpty()) {
      Timed next = waiting.first();
      long wait = next.nanos() - now();
      if (wait > 0) {
        return new Taken(deliveries, false, NANOSECONDS.toMillis(wait) + 1);
      }
      if (deliveries.size() == wanted) {
        return new Taken(deliveries, true, -1);
      }
      waiting.remove(next);
      heldByEntry.put(next.entry(), new Held(worker, next));
      String json = requireNonNull(tasks.get(next.id())).json();
      deliveries.add(new Delivery(next.entry(), next.id(), 1, json));
    }
    return new Taken(deliveries, false, -1);
  }

  @Override
  public synchronized CompletableFuture<?> bell() {
    CompletableFuture<?> bell = new CompletableFuture<>();
    if (!waiting.isEmpty() && waiting.first().nanos() <= now()) {
      bell.complete(null);
    } else {
      bells.add(bell);
    }
    return bell;
  }

  @Override
  public synchronized void leave(String worker) {
    entriesOf(worker).forEach(entry -> record(Report.givenBack(entry)));
  }

  @Override
  public synchronized void close() {
    closed = true;
    notifyAll();
  }

  private List<String> entriesOf(String worker) {
    return heldByEntry.values().stream()
        .filter(held -> held.worker().equals(worker))
        .map(held -> held.due().entry())
        .toList();
  }

  private void record(Report report) {
    Held held = heldByEntry.remove(report.entry());
    if (held != null && report.kind() == Report.Kind.GIVEN_BACK) {
      enqueue(held.due());
    } else if (held != null) {
      finish(report.id(), report.outcome(), Duration.ofMillis(report.keepMillis()));
    }
  }

  private void enqueue(Timed due) {
    waiting.add(due);
    bells.forEach(bell -> bell.complete(null));
    bells.clear();
  }

  private void finish(String id, String outcome, Duration keep) {
    tasks.remove(id);
    outcomes.put(id, outcome);
    expiries.add(after(keep, id));
    notices.put(id, outcome);
    notifyAll();
  }

  private String stateOf(String id) {
    expireOutcomes();
    return outcomes.getOrDefault(id, tasks.containsKey(id) ? WAITING : UNKNOWN);
  }

  private void expireOutcomes() {
    while (!expiries.isEmpty() && expiries.first().nanos() <= now()) {
      outcomes.remove(requireNonNull(expiries.pollFirst()).id());
    }
  }

  private Timed after(Duration time, String id) {
    return new Timed(now() + time.toNanos(), serial++, id);
  }

  private long now() {
    return System.nanoTime() - origin;
  }
}
