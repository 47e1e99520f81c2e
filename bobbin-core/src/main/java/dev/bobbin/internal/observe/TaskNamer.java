package dev.bobbin.internal.observe;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.bobbin.internal.futures.Wrapper;
import dev.bobbin.internal.support.Deadline;
import dev.bobbin.internal.threads.PoolThread;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Names tasks that are running. Their {@code toString} may need a lock that they hold, so it is
 * called on other threads, and a task that does not answer in time is named by its class.
 */
public final class TaskNamer {
  /** The most threads that one pool's tasks can hold up. Each ends after an idle second. */
  private static final int THREADS = 8;

  private static final long TIMEOUT_NANOS = MILLISECONDS.toNanos(50);

  /** For a {@code toString} that is slow but not blocked, as a record's is on its first call. */
  private static final long TIMEOUT_WHILE_RUNNABLE_NANOS = MILLISECONDS.toNanos(250);

  private static final long POLL_NANOS = MILLISECONDS.toNanos(5);

  /** The calls that have not returned, by task, so that each task holds up one thread at most. */
  private final Map<Object, Request> pending = Collections.synchronizedMap(new IdentityHashMap<>());

  private final AtomicInteger busyThreads = new AtomicInteger();
  private final ThreadPoolExecutor threads;

  public TaskNamer(String poolName) {
    threads =
        new ThreadPoolExecutor(
            THREADS,
            THREADS,
            1,
            SECONDS,
            new LinkedBlockingQueue<>(),
            body -> PoolThread.newDaemon(poolName + "-names", body));
    threads.allowCoreThreadTimeOut(true);
  }

  /** Returns a name for each task, in the same order. */
  public List<String> namesOf(List<?> tasks) {
    List<Object> bodies = tasks.stream().map(Wrapper::innermost).toList();
    List<@Nullable Request> requests = new ArrayList<>();
    bodies.forEach(body -> requests.add(TaskNames.namesItself(body) ? ask(body) : null));
    List<String> names = new ArrayList<>();
    for (int i = 0; i < bodies.size(); i++) {
      Request request = requests.get(i);
      String name = request == null ? null : request.await();
      names.add(name == null ? TaskNames.withoutAsking(bodies.get(i)) : name);
    }
    return names;
  }

  private @Nullable Request ask(Object body) {
    Request request = new Request(body);
    Request earlier = pending.putIfAbsent(body, request);
    if (earlier != null) {
      return earlier;
    }
    try {
      threads.execute(request);
      return request;
    } catch (OutOfMemoryError noThread) {
      request.withdraw();
      request.cancel(false);
      return null;
    }
  }

  private final class Request extends FutureTask<String> {
    private final Object body;
    private final Deadline ifBlocked = Deadline.after(TIMEOUT_NANOS);
    private final Deadline ifRunnable = Deadline.after(TIMEOUT_WHILE_RUNNABLE_NANOS);
    private volatile @Nullable Thread runner;

    Request(Object body) {
      super(() -> TaskNames.of(body));
      this.body = body;
    }

    @Override
    public void run() {
      runner = Thread.currentThread();
      busyThreads.incrementAndGet();
      try {
        super.run();
      } finally {
        busyThreads.decrementAndGet();
      }
    }

    @Override
    protected void done() {
      pending.remove(body);
    }

    /** Returns null if there is no answer in time. */
    @Nullable String await() {
      try {
        while (!isDone() && isWorthWaitingFor()) {
          awaitEnd(POLL_NANOS);
        }
        if (isDone()) {
          return get();
        }
      } catch (InterruptedException interrupt) {
        Thread.currentThread().interrupt();
      } catch (ExecutionException | CancellationException noName) {
        // The class will do.
      }
      withdraw();
      return null;
    }

    private void awaitEnd(long nanos) throws InterruptedException, ExecutionException {
      try {
        get(nanos, NANOSECONDS);
      } catch (TimeoutException notYet) {
        // Its thread may have blocked meanwhile.
      }
    }

    private boolean isWorthWaitingFor() {
      return ifBlocked.nanosLeft() > 0 || (ifRunnable.nanosLeft() > 0 && !isBlocked());
    }

    private boolean isBlocked() {
      Thread thread = runner;
      return thread == null
          ? busyThreads.get() == THREADS
          : Diagnosis.isBlocked(thread, thread.getStackTrace());
    }

    /** Dequeues this request, which behind blocked threads would keep an ended task reachable. */
    void withdraw() {
      if (threads.remove(this)) {
        cancel(false);
      }
    }
  }
}
