package dev.bobbin.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.bobbin.cluster.TaskFailedException.Reason;
import java.net.URLEncoder;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.redisson.api.RBlockingQueue;
import org.redisson.api.RScript;
import org.redisson.api.RStream;
import org.redisson.api.stream.StreamMessageId;
import org.redisson.api.stream.StreamReadArgs;
import org.redisson.api.stream.StreamTrimArgs;

/** A queue on Redis or Valkey: turns each call into a script's arguments, and its reply back. */
final class RedisStore implements Store {
  private static final Duration BLOCK = Duration.ofSeconds(1);
  private static final int INBOX_ENTRIES_PER_READ = 100;
  private static final int ASIDE_PER_READ = 500;

  private static final String USED_UP =
      Format.failure(
          Reason.SET_ASIDE.name(),
          "its worker was lost in every attempt, and in the last it ran no other task");

  private final String client = UUID.randomUUID().toString();
  private final QueueSettings settings;
  private final Connection connection;
  private final List<Object> streamKey;
  private final RScript scripts;
  private final RStream<String, String> inbox;
  private final RBlockingQueue<String> bell;

  // Only the thread that awaits notices uses these.
  private StreamMessageId lastNotice = new StreamMessageId(0, 0);
  private int readSinceTrim;

  private RedisStore(QueueSettings settings, Connection connection) {
    // Encoded, a name holds no brace or colon, so it is a whole hash tag and no other's prefix.
    String prefix =
        "bobbin:" + Format.VERSION + ":{" + URLEncoder.encode(settings.name(), UTF_8) + "}:";
    this.settings = settings;
    this.connection = connection;
    this.streamKey = List.of(prefix + "stream");
    this.scripts = connection.redisson.getScript();
    this.inbox = connection.redisson.getStream(prefix + "inbox:" + client);
    this.bell = connection.redisson.getBlockingQueue(prefix + "bell");
  }

  /** Takes the connection over, and closes it if the server will not do. */
  static RedisStore open(QueueSettings settings, Connection connection) {
    try {
      RedisStore store = new RedisStore(settings, connection);
      List<String> policy = store.run(Script.EVICTION, List.of());
      if (!policy.isEmpty()) {
        throw new ServerException(
            settings.say(
                "cannot use a server whose maxmemory-policy is "
                    + policy.getFirst()
                    + ", as it would evict tasks. Set it to noeviction."));
      }
      return store;
    } catch (RuntimeException failure) {
      connection.close();
      throw failure;
    }
  }

  @Override
  public OptionalInt submit(Map<String, String> tasksById, Duration delay) {
    long delayMillis = delay.plusNanos(999_999).toMillis();
    List<Object> arguments = new ArrayList<>(List.of(client, settings.capacity(), delayMillis));
    tasksById.forEach((id, task) -> Collections.addAll(arguments, id, task));
    return run(Script.SUBMIT, arguments).stream().mapToInt(Integer::parseInt).findAny();
  }

  @Override
  public List<String> look(List<String> ids) {
    List<Object> arguments = new ArrayList<>(List.of(client));
    arguments.addAll(ids);
    return run(Script.LOOK, arguments);
  }

  @Override
  public Map<String, String> awaitNotices() {
    // Each notice puts the inbox's expiry off, so a busy client must empty it.
    if (readSinceTrim >= INBOX_ENTRIES_PER_READ) {
      var allRead = StreamTrimArgs.minId(lastNotice).noLimit();
      connection.call(() -> inbox.trimAsync(allRead), Duration.ZERO);
      readSinceTrim = 0;
    }
    var read = StreamReadArgs.greaterThan(lastNotice).count(INBOX_ENTRIES_PER_READ).timeout(BLOCK);
    var entries = connection.call(() -> inbox.readAsync(read), BLOCK);
    Map<String, String> notices = new LinkedHashMap<>();
    if (entries != null) {
      entries.forEach((entry, outcomes) -> {
        outcomes.forEach((id, outcome) -> notices.merge(id, outcome, (one, other) -> LOOK));
        lastNotice = entry;
        readSinceTrim++;
      });
    }
    return notices;
  }

  @Override
  public String cancel(String id, String outcome) {
    return run(Script.CANCEL, List.of(id, outcome, settings.keepResults().toMillis())).getFirst();
  }

  @Override
  public boolean retry(String id) {
    return Boolean.parseBoolean(run(Script.RETRY, List.of(id)).getFirst());
  }

  @Override
  public List<SetAsideTask> listSetAside(int from, int most) {
    int last = from + Math.min(most, ASIDE_PER_READ) - 1;
    Iterator<String> reply = run(Script.ASIDE, List.of(from, last)).iterator();
    List<SetAsideTask> found = new ArrayList<>();
    while (reply.hasNext()) {
      String id = reply.next();
      Instant since = Instant.ofEpochMilli((long) Double.parseDouble(reply.next()));
      found.add(new SetAsideTask(id, since, Format.outcome(reply.next()).text(), reply.next()));
    }
    return found;
  }

  @Override
  public int size() {
    return Integer.parseInt(run(Script.SIZE, List.of()).getFirst());
  }

  @Override
  public List<String> renew(String worker, Duration lease, int maxAttempts) {
    return run(Script.RENEW, List.of(worker, lease.toMillis(), maxAttempts, USED_UP));
  }

  @Override
  public Taken exchange(String worker, List<Report> reports, int wanted) {
    List<Object> arguments = new ArrayList<>(List.of(worker, wanted));
    for (Report each : reports) {
      Collections.addAll(
          arguments, each.kind(), each.entry(), each.id(), each.outcome(), each.keepMillis());
    }
    Iterator<String> reply = run(Script.EXCHANGE, arguments).iterator();
    boolean mayBeMore = Boolean.parseBoolean(reply.next());
    long nextDueMillis = Long.parseLong(reply.next());
    List<Delivery> deliveries = new ArrayList<>();
    while (reply.hasNext()) {
      deliveries.add(
          new Delivery(
              reply.next(), reply.next(), (int) Double.parseDouble(reply.next()), reply.next()));
    }
    return new Taken(deliveries, mayBeMore, nextDueMillis);
  }

  @Override
  public CompletableFuture<?> bell() {
    return bell.pollAsync(BLOCK.toMillis(), MILLISECONDS).toCompletableFuture();
  }

  @Override
  public void leave(String worker) {
    run(Script.LEAVE, List.of(worker));
  }

  @Override
  public void close() {
    connection.close();
  }

  private List<String> run(Script script, List<Object> arguments) {
    return connection.call(
        () ->
            scripts.evalAsync(
                RScript.Mode.READ_WRITE,
                script.source,
                RScript.ReturnType.LIST,
                streamKey,
                arguments.toArray()),
        Duration.ZERO);
  }
}
