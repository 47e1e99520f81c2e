package dev.bobbin.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import dev.bobbin.cluster.TaskFailedException.Reason;
import dev.bobbin.cluster.Watchlist.Watch;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.RejectedExecutionException;
import org.jspecify.annotations.Nullable;

/** The submitting side of a queue. Callers talk to the store themselves, so nothing is buffered. */
final class Client {
  static final int MOST_TASKS_AT_ONCE = 10_000;
  static final int MOST_BYTES_AT_ONCE = 16 << 20;

  private static final String CANCELLED = Format.failure(Outcome.CANCELLED, "it was cancelled");

  private final QueueSettings settings;
  private final Store store;
  private final Watchlist watchlist;
  private volatile boolean closed;

  Client(QueueSettings settings, Store store) {
    this.settings = settings;
    this.store = store;
    this.watchlist = new Watchlist(settings, store);
  }

  <A, R> List<ClusterTask<R>> submit(
      TaskType<A, R> type, Map<String, A> arguments, Duration delay) {
    if (closed) {
      throw refusal("it is closed.");
    }
    Map<String, String> tasks = encode(type, arguments);
    List<Watch> watches = tasks.keySet().stream().map(watchlist::open).toList();
    try {
      store(tasks, delay);
    } catch (RuntimeException failure) {
      watches.forEach(watchlist::abandon);
      throw failure;
    }
    watches.forEach(watch -> watch.stored = true);
    return watches.stream().map(watch -> new ClusterTask<>(this, type, watch)).toList();
  }

  <R> Optional<ClusterTask<R>> find(TaskType<?, R> type, String id) {
    Watch watch = watchlist.open(id);
    int opens = watch.opens.get();
    String answer = Store.UNKNOWN;
    try {
      answer = store().look(List.of(id)).getFirst();
    } finally {
      if (answer.equals(Store.UNKNOWN)) {
        watchlist.abandon(watch);
      }
    }
    if (answer.equals(Store.UNKNOWN)) {
      return Optional.empty();
    }
    watch.stored = true;
    watchlist.settle(watch, answer, opens);
    return Optional.of(new ClusterTask<>(this, type, watch));
  }

  void cancel(Watch watch) {
    int opens = watch.opens.get();
    watchlist.settle(watch, store().cancel(watch.id, CANCELLED), opens);
  }

  boolean cancel(String id) {
    return Format.outcome(store().cancel(id, CANCELLED)).isCancelled();
  }

  /** Returns the store, unless this client is closed. */
  Store store() {
    if (closed) {
      throw new IllegalStateException(settings.say("is closed."));
    }
    return store;
  }

  void close() {
    closed = true;
    watchlist.close(Outcome.failed(Reason.CLOSED, settings.say("was closed first.")));
    store.close();
  }

  RejectedExecutionException refusal(String why) {
    return new RejectedExecutionException(settings.say("refused a task: " + why));
  }

  private void store(Map<String, String> tasks, Duration delay) {
    OptionalInt fullAt;
    try {
      fullAt = store.submit(tasks, delay);
    } catch (ServerException failure) {
      throw new ServerException(
          failure.getMessage()
              + " What was submitted may or may not be stored; the same id is safe to submit again.");
    }
    if (fullAt.isPresent()) {
      throw refusal(
          "it is full (%s/%s, with running, delayed and set-aside tasks), with no room for %s more. Add workers or raise capacity."
              .formatted(fullAt.getAsInt(), settings.capacity(), tasks.size()));
    }
  }

  private Map<String, String> encode(TaskType<?, ?> type, Map<String, ?> arguments) {
    Map<String, String> tasks = new LinkedHashMap<>();
    long bytes = 0;
    for (var each : arguments.entrySet()) {
      byte[] task = encodeOne(type, each.getValue());
      if (task.length > settings.maxTaskBytes()) {
        throw refusal(
            "it has %s bytes as JSON, and maxTaskBytes is %s. Pass a reference to the data instead."
                .formatted(task.length, settings.maxTaskBytes()));
      }
      bytes += task.length;
      if (bytes > MOST_BYTES_AT_ONCE) {
        throw refusal("one call takes at most " + (MOST_BYTES_AT_ONCE >> 20) + " MiB of JSON.");
      }
      tasks.put(each.getKey(), new String(task, UTF_8));
    }
    return tasks;
  }

  private byte[] encodeOne(TaskType<?, ?> type, @Nullable Object argument) {
    try {
      return Format.task(type, settings.keepResults(), argument);
    } catch (JsonProcessingException unwritable) {
      throw new IllegalArgumentException(
          "The argument of "
              + Format.quote(type)
              + " cannot be written as JSON: "
              + unwritable.getOriginalMessage(),
          unwritable);
    }
  }
}
