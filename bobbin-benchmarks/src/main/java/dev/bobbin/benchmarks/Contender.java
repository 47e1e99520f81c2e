package dev.bobbin.benchmarks;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.bobbin.ThreadPool;
import dev.bobbin.ThreadPoolBuilder;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.LinkedTransferQueue;
import java.util.concurrent.PriorityBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.function.Function;
import org.apache.tomcat.util.threads.TaskQueue;
import org.eclipse.jetty.util.thread.QueuedThreadPool;
import org.jboss.threads.EnhancedQueueExecutor;
import org.threadly.concurrent.PriorityScheduler;

/** The pools that are timed, each with a fixed number of threads and otherwise its defaults. */
public enum Contender {
  BOBBIN("Bobbin"),
  JDK_LINKED("TPE linked"),
  JDK_ARRAY("TPE array"),
  JDK_TRANSFER("TPE transfer"),
  FORK_JOIN("ForkJoinPool"),
  VIRTUAL("virtual threads"),
  JBOSS("jboss-threads"),
  THREADLY("Threadly"),
  JETTY("Jetty"),
  TOMCAT("Tomcat"),
  GRPC("gRPC"),
  SPRING("Spring"),
  REDISSON("Redisson"),
  RESILIENCE4J("Resilience4j"),
  JDK("JDK"),
  JDK_SCHEDULED("STPE"),
  NETTY("Netty"),
  JDK_PRIORITY("TPE priority"),
  JDK_COMPLETION("CompletionService"),
  JDK_INVOKE_ALL("invokeAll"),
  DROP_IN_LINKED("Bobbin on linked"),
  DROP_IN_ARRAY("Bobbin on array"),
  DROP_IN_TRANSFER("Bobbin on transfer");

  /** Bobbin's default, given to each peer that takes a bound. */
  static final int CAPACITY = 100_000;

  final String label;

  Contender(String label) {
    this.label = label;
  }

  /** A running pool. */
  record Open(
      Executor executor,
      Function<Callable<Integer>, Future<Integer>> submitter,
      AutoCloseable closer) {

    static Open of(ExecutorService pool) {
      return new Open(pool, pool::submit, pool::shutdownNow);
    }
  }

  /** Whether it takes part in the workloads of plain tasks. */
  boolean isPool() {
    return switch (this) {
      case JDK_SCHEDULED, NETTY, JDK_PRIORITY, JDK_COMPLETION, JDK_INVOKE_ALL -> false;
      case GRPC, SPRING, REDISSON, RESILIENCE4J, JDK -> false;
      default -> true;
    };
  }

  boolean hasTimers() {
    return switch (this) {
      case BOBBIN, JDK_SCHEDULED, FORK_JOIN, JBOSS, NETTY -> true;
      default -> false;
    };
  }

  boolean isDropIn() {
    return this == DROP_IN_LINKED || this == DROP_IN_ARRAY || this == DROP_IN_TRANSFER;
  }

  /** Returns the JDK's pool on the same queue as this drop-in. */
  Contender replaced() {
    return valueOf(name().replace("DROP_IN", "JDK"));
  }

  Open open(int threads) throws Exception {
    return switch (this) {
      case BOBBIN -> Open.of(bobbin(threads).build());
      case JDK_LINKED, JDK_ARRAY, JDK_TRANSFER, JDK_PRIORITY, JDK_COMPLETION, JDK_INVOKE_ALL ->
          Open.of(new ThreadPoolExecutor(threads, threads, 60, SECONDS, jdkQueue()));
      case DROP_IN_LINKED, DROP_IN_ARRAY, DROP_IN_TRANSFER ->
          Open.of(new ThreadPool(threads, threads, 60, SECONDS, replaced().jdkQueue()));
      case FORK_JOIN -> Open.of(new ForkJoinPool(threads));
      case VIRTUAL -> Open.of(Executors.newVirtualThreadPerTaskExecutor());
      case JBOSS -> jboss(threads);
      case THREADLY -> threadly(threads);
      case JETTY -> jetty(threads);
      case TOMCAT -> tomcat(threads);
      default -> throw new IllegalArgumentException(label + " is no pool");
    };
  }

  ExecutorService service(int threads) throws Exception {
    return (ExecutorService) open(threads).executor();
  }

  static ThreadPoolBuilder bobbin(int threads) {
    return ThreadPool.builder("bench").threads(threads);
  }

  BlockingQueue<Runnable> jdkQueue() {
    return switch (this) {
      case JDK_ARRAY, JDK_COMPLETION, JDK_INVOKE_ALL -> new ArrayBlockingQueue<>(CAPACITY);
      case JDK_PRIORITY -> new PriorityBlockingQueue<>();
      case JDK_TRANSFER -> new LinkedTransferQueue<>();
      default -> new LinkedBlockingQueue<>(CAPACITY);
    };
  }

  private static Open jboss(int threads) {
    return Open.of(
        new EnhancedQueueExecutor.Builder()
            .setMaximumPoolSize(threads)
            .setCorePoolSize(threads)
            .setMaximumQueueSize(CAPACITY)
            .setRegisterMBean(false)
            .build());
  }

  private static Open threadly(int threads) {
    PriorityScheduler pool = new PriorityScheduler(threads);
    return new Open(pool, pool::submit, pool::shutdownNow);
  }

  private static Open jetty(int threads) throws Exception {
    QueuedThreadPool pool = new QueuedThreadPool(threads, threads);
    // Reserved threads serve only tryExecute(), so here they would be threads lost.
    pool.setReservedThreads(0);
    pool.start();
    Function<Callable<Integer>, Future<Integer>> submitter =
        body -> {
          FutureTask<Integer> future = new FutureTask<>(body);
          pool.execute(future);
          return future;
        };
    return new Open(pool, submitter, pool::stop);
  }

  private static Open tomcat(int threads) {
    TaskQueue queue = new TaskQueue(CAPACITY);
    var pool =
        new org.apache.tomcat.util.threads.ThreadPoolExecutor(threads, threads, 60, SECONDS, queue);
    queue.setParent(pool);
    return Open.of(pool);
  }
}
