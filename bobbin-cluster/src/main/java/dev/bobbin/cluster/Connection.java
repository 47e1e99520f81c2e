package dev.bobbin.cluster;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.client.RedisException;
import org.redisson.client.RedisOutOfMemoryException;
import org.redisson.client.codec.StringCodec;
import org.redisson.config.BaseConfig;
import org.redisson.config.Config;
import org.redisson.config.ConstantDelay;
import org.redisson.config.ReadMode;

/** Redisson, set up to carry only text, with calls that end in time and show no password. */
final class Connection {
  private static final Duration RECONNECT_PAUSE = Duration.ofMillis(250);
  private static final Duration RESEND_PAUSE = Duration.ofMillis(50);

  /** Where Redisson's messages go on to its own state, and to the users' data in the command. */
  private static final Pattern DETAILS =
      Pattern.compile("(?is)[.,]? *(channel:|command:|node source:|script:|check |increase ).*");

  final RedissonClient redisson;
  private final QueueSettings settings;
  private final List<Address> servers;
  private final @Nullable String password;
  private volatile boolean closed;

  Connection(QueueSettings settings, List<Address> servers, Access access, boolean cluster) {
    Config config = access.configFor(servers);
    this.settings = settings;
    this.servers = servers;
    this.password = config.getPassword();
    // The default codec would build Java objects from what the server sends.
    config.setCodec(StringCodec.INSTANCE).setReferenceEnabled(false);
    config.setThreads(1).setNettyThreads(1).setNettyHook(new FailOnDisconnect());
    int timeoutMillis = (int) settings.timeout().toMillis();
    (cluster ? useCluster(config) : useSingleServer(config))
        .setTimeout(timeoutMillis)
        .setConnectTimeout(timeoutMillis)
        // An unanswered ping is what closes a half-open connection.
        .setPingConnectionInterval(timeoutMillis)
        .setRetryAttempts(0)
        .setReconnectionDelay(new ConstantDelay(RECONNECT_PAUSE));
    try {
      this.redisson = Redisson.create(config);
    } catch (RuntimeException failure) {
      throw unavailable(failure);
    }
  }

  private BaseConfig<?> useSingleServer(Config config) {
    return config
        .useSingleServer()
        .setAddress(servers.getFirst().toString())
        .setDatabase(servers.getFirst().database())
        .setConnectionMinimumIdleSize(1)
        .setSubscriptionConnectionMinimumIdleSize(0);
  }

  private BaseConfig<?> useCluster(Config config) {
    return config
        .useClusterServers()
        .addNodeAddress(servers.stream().map(Address::toString).toArray(String[]::new))
        .setDatabase(servers.getFirst().database())
        .setReadMode(ReadMode.MASTER)
        .setMasterConnectionMinimumIdleSize(1)
        .setSubscriptionConnectionMinimumIdleSize(0);
  }

  /** Sends a command until it is answered, for the timeout plus the time that it may block. */
  <T> T call(Supplier<Future<T>> command, Duration blocks) {
    long deadline = System.nanoTime() + settings.timeout().plus(blocks).toNanos();
    try {
      while (true) {
        try {
          return command.get().get(deadline - System.nanoTime(), NANOSECONDS);
        } catch (ExecutionException | RedisException | CancellationException failure) {
          if (failure.getCause() instanceof RedisOutOfMemoryException) {
            throw new RejectedExecutionException(
                settings.say("can store no more: the server has reached its maxmemory."));
          }
          if (closed || deadline - System.nanoTime() < 2 * RESEND_PAUSE.toNanos()) {
            throw unavailable(failure);
          }
          Thread.sleep(RESEND_PAUSE);
        }
      }
    } catch (TimeoutException late) {
      throw unavailable(late);
    } catch (InterruptedException interrupt) {
      Thread.currentThread().interrupt();
      throw unavailable("interrupted while waiting for its answer");
    }
  }

  void close() {
    closed = true;
    // Given any time, it would spend it waiting for the reads that block.
    redisson.shutdown(0, 0, MILLISECONDS);
  }

  private ServerException unavailable(Throwable failure) {
    Throwable root = failure;
    while (root.getCause() != null) {
      root = root.getCause();
    }
    if (root instanceof TimeoutException) {
      return unavailable("no answer within " + settings.timeout().toMillis() + " ms");
    }
    String text = root.getMessage() == null ? root.toString() : root.getMessage();
    String masked = password == null ? text : text.replace(password, "***");
    return unavailable(DETAILS.matcher(masked).replaceFirst(""));
  }

  private ServerException unavailable(String why) {
    return new ServerException(
        settings.say("could not use the server at " + servers + ": " + why + "."));
  }
}
