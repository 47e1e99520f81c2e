package dev.bobbin.console;

import dev.bobbin.ThreadPool;
import dev.bobbin.WorkerInfo;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Looks at a pool's threads. That pauses them, so it is done only when a browser asks, and once
 * between two samples however many do.
 */
final class Inspector {
  /** A row in the table of workers. An idle one has no task. */
  record Worker(String key, String name, Thread.State state, @Nullable String task) {}

  record Findings(String diagnosis, Map<String, WorkerInfo> workersByKey) {
    List<Worker> rows() {
      return workersByKey.entrySet().stream()
          .map(each -> row(each.getKey(), each.getValue()))
          .toList();
    }

    private static Worker row(String key, WorkerInfo worker) {
      return new Worker(key, worker.name(), worker.state(), worker.task().orElse(null));
    }
  }

  private final ThreadPool pool;
  private final Lock looking = new ReentrantLock();
  private volatile Findings findings = new Findings("no diagnosis yet", Map.of());
  private volatile boolean expired = true;

  Inspector(ThreadPool pool) {
    this.pool = pool;
  }

  void expire() {
    expired = true;
  }

  Findings findings() {
    // Nobody waits for the lock: a task's toString() that hangs then holds one request, not all.
    if (looking.tryLock()) {
      try {
        if (expired) {
          expired = false;
          findings = new Findings(pool.diagnose(), byKey(pool.workers()));
        }
      } finally {
        looking.unlock();
      }
    }
    return findings;
  }

  /** Takes the stack of a worker in the last findings, unless its thread has ended. */
  Optional<List<String>> stackOf(String key) {
    return Optional.ofNullable(findings.workersByKey().get(key))
        .map(worker -> worker.stack().stream().map(Inspector::describe).toList())
        .filter(frames -> !frames.isEmpty());
  }

  /** Without the class loader and the module, which would hide where each line's class starts. */
  private static String describe(StackTraceElement frame) {
    return new StackTraceElement(
            frame.getClassName(), frame.getMethodName(), frame.getFileName(), frame.getLineNumber())
        .toString();
  }

  /** A key lasts from one look to the next, fits in a URL, and tells namesakes apart. */
  private static Map<String, WorkerInfo> byKey(List<WorkerInfo> workers) {
    Map<String, Integer> seen = new HashMap<>();
    Map<String, WorkerInfo> byKey = new LinkedHashMap<>();
    for (WorkerInfo worker : workers) {
      String hash = Integer.toHexString(worker.name().hashCode());
      byKey.put(hash + "-" + seen.merge(hash, 1, Integer::sum), worker);
    }
    return byKey;
  }
}
