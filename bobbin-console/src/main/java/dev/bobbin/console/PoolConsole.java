package dev.bobbin.console;

import static java.util.Objects.requireNonNull;

import dev.bobbin.PoolManager;
import dev.bobbin.Scheduler;
import dev.bobbin.ThreadPool;
import java.io.UncheckedIOException;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;

/**
 * A live web page on which to watch pools, resize them and pause them.
 *
 * <pre>{@code
 * PoolConsole console = PoolConsole.serve(manager);
 * }</pre>
 *
 * <p>It listens on 127.0.0.1 only, and prints its {@linkplain #url URL} to standard output. It does
 * not keep the JVM alive, and lets go of a pool that has terminated.
 */
public final class PoolConsole implements AutoCloseable {
  private static final Duration SAMPLE_PERIOD = Duration.ofSeconds(1);
  private static final Duration REQUEST_TIME = Duration.ofSeconds(10);
  private static final int ANY_FREE_PORT = 0;

  private final Watchlist watchlist;
  private final Server server;
  private final Scheduler sampler;
  private final AtomicBoolean closed = new AtomicBoolean();

  @SuppressWarnings("FutureReturnValueIgnored") // close() ends the sampling.
  private PoolConsole(int port, Supplier<List<ThreadPool>> livePools) {
    watchlist = new Watchlist(livePools);
    // First, so that a port that is taken leaves no monitor behind.
    server = new Server(port, REQUEST_TIME, new Routes(watchlist));
    watchlist.sample();
    sampler = new Scheduler(1, Daemons.named("bobbin-console-sampler"));
    sampler.scheduleWithFixedDelay(watchlist::sample, SAMPLE_PERIOD, SAMPLE_PERIOD);
    System.out.println("Bobbin console: " + url());
  }

  /** Serves the manager's pools, as they come and go, on a free port. */
  public static PoolConsole serve(PoolManager manager) {
    return serve(ANY_FREE_PORT, manager);
  }

  /**
   * Serves the manager's pools, as they come and go.
   *
   * @param port the port to listen on, or 0 for a free one
   * @throws UncheckedIOException if the port cannot be had
   */
  public static PoolConsole serve(int port, PoolManager manager) {
    return new PoolConsole(port, requireNonNull(manager, "manager is null")::pools);
  }

  /** Serves these pools on a free port. */
  public static PoolConsole serve(ThreadPool... pools) {
    return serve(ANY_FREE_PORT, pools);
  }

  /**
   * Serves these pools.
   *
   * @param port the port to listen on, or 0 for a free one
   * @throws UncheckedIOException if the port cannot be had
   */
  public static PoolConsole serve(int port, ThreadPool... pools) {
    List<ThreadPool> live = new ArrayList<>();
    for (ThreadPool pool : requireNonNull(pools, "pools is null")) {
      live.add(requireNonNull(pool, "pools holds a null"));
    }
    if (live.isEmpty()) {
      throw new IllegalArgumentException("pools: give at least one pool, or a PoolManager");
    }
    return new PoolConsole(
        port,
        () -> {
          live.removeIf(ThreadPool::isTerminated);
          return live;
        });
  }

  /**
   * Returns the page's address. It holds the token: whoever has it can see and change the pools.
   */
  public URI url() {
    return server.url();
  }

  /** Frees the port, ends the console's threads and removes its monitors. The pools go on. */
  @Override
  public void close() {
    if (closed.compareAndSet(false, true)) {
      server.close();
      Daemons.stop(sampler);
      watchlist.close();
    }
  }
}
