package dev.bobbin.examples;

import dev.bobbin.ThreadPool;
import dev.bobbin.examples.Tenant.Reply;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Function;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/**
 * Two {@link Tenant}s ask a {@link TenantService} for more than it can do, on two pools in turn.
 */
@Command(
    name = "overload",
    description = "Overload a service with two tenants, on the JDK's pool and on Bobbin.")
final class Overload implements Callable<Integer> {
  private static final int THREADS = 4;
  private static final Duration MAX_QUEUE_WAIT = Duration.ofMillis(100);
  private static final Duration USEFUL = MAX_QUEUE_WAIT.multipliedBy(2).plus(TenantService.WORK);
  private static final Tenant BUSY = new Tenant("busy", 400);
  private static final Tenant QUIET = new Tenant("quiet", 20);
  private static final String ROW = "%-7s %-7s %6s %13s %6s %8s %9s%n";

  /** The JDK's pool holds a connection for each request in its backlog. */
  private static final int MOST_SECONDS = 10;

  @Option(names = "--seconds", description = "How long the tenants send to each pool. Default: 3.")
  double seconds = 3;

  @Override
  public Integer call() throws IOException, InterruptedException, ExecutionException {
    if (!(seconds >= 0.1 && seconds <= MOST_SECONDS)) {
      System.err.println("overload: --seconds must be from 0.1 to " + MOST_SECONDS);
      return 2;
    }
    Duration length = Duration.ofMillis(Math.round(seconds * 1_000));
    introduce();
    try (ExecutorService unlimited = Executors.newCachedThreadPool()) {
      // Or the first pool would pay for a cold JVM.
      visit(_ -> unlimited, length.dividedBy(3));
    }
    System.out.printf(ROW, "Pool", "Tenant", "Sent", "Useful", "Late", "Refused", "p99");
    try (ExecutorService pool = Executors.newFixedThreadPool(THREADS)) {
      report("JDK", visit(_ -> pool, length));
    }
    try (ThreadPool pool =
        ThreadPool.builder("service").threads(THREADS).maxQueueWait(MAX_QUEUE_WAIT).build()) {
      report("Bobbin", visit(pool::executorForGroup, length));
    }
    return 0;
  }

  private static void introduce() {
    System.out.printf(
        """
        A service on loopback has %s threads and takes %s ms a request, so it can answer %s a second.
        A busy tenant sends %s a second, and a quiet one %s. A reply is useful within %s ms.
        The JDK's fixed pool queues them all. Bobbin has a group for each tenant, and a
        maxQueueWait of %s ms, past which it answers 503 at once. The p99 leaves those out.

        """,
        THREADS,
        TenantService.WORK.toMillis(),
        Duration.ofSeconds(THREADS).dividedBy(TenantService.WORK),
        BUSY.perSecond(),
        QUIET.perSecond(),
        USEFUL.toMillis(),
        MAX_QUEUE_WAIT.toMillis());
  }

  private record Outcome(Tenant tenant, List<Reply> replies) {}

  private static List<Outcome> visit(Function<String, Executor> executorOfTenant, Duration length)
      throws IOException, InterruptedException, ExecutionException {
    try (TenantService service = new TenantService(executorOfTenant);
        ExecutorService clients = Executors.newCachedThreadPool()) {
      Future<List<Reply>> busy = clients.submit(() -> BUSY.visit(service, length));
      List<Reply> quiet = QUIET.visit(service, length);
      return List.of(new Outcome(BUSY, busy.get()), new Outcome(QUIET, quiet));
    }
  }

  private static void report(String pool, List<Outcome> outcomes) {
    for (Outcome outcome : outcomes) {
      int sent = outcome.replies().size();
      List<Duration> served =
          outcome.replies().stream()
              .filter(reply -> reply.status() == TenantService.OK)
              .map(Reply::took)
              .sorted()
              .toList();
      long useful = served.stream().filter(took -> took.compareTo(USEFUL) <= 0).count();
      System.out.printf(
          ROW,
          pool,
          outcome.tenant().name(),
          sent,
          String.format(Locale.ROOT, "%d (%3d%%)", useful, 100 * useful / sent),
          served.size() - useful,
          sent - served.size(),
          p99(served));
    }
  }

  private static String p99(List<Duration> sorted) {
    return sorted.isEmpty()
        ? "-"
        : sorted.get(Math.ceilDiv(99 * sorted.size(), 100) - 1).toMillis() + " ms";
  }
}
