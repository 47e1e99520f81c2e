package dev.bobbin.stress.soak;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;

/** Makes the soak's threads and keeps track of them, as the JDK does not list virtual ones. */
final class Threads {
  private final ThreadFactory kind;
  private final Thread.UncaughtExceptionHandler handler;
  private final Set<Thread> made = ConcurrentHashMap.newKeySet();
  private final AtomicLong serial = new AtomicLong();

  Threads(ThreadFactory kind, Thread.UncaughtExceptionHandler handler) {
    this.kind = kind;
    this.handler = handler;
  }

  ThreadFactory factoryFor(String owner) {
    return body -> {
      Thread thread = kind.newThread(body);
      thread.setName(owner + "-" + serial.incrementAndGet());
      thread.setDaemon(true);
      thread.setUncaughtExceptionHandler(handler);
      made.add(thread);
      return thread;
    };
  }

  /** Goes by name, so as to find a scheduler's timer thread, which no factory of ours makes. */
  List<Thread> aliveOf(String owner) {
    String prefix = owner + "-";
    return alive()
        .filter(thread -> thread.getName().startsWith(prefix) && !isAlarm(thread))
        .toList();
  }

  /** Those that time timeouts. A task that outlives its pool may keep them a little longer. */
  List<Thread> alarmsOf(String prefix) {
    return alive()
        .filter(thread -> thread.getName().startsWith(prefix) && isAlarm(thread))
        .toList();
  }

  private static boolean isAlarm(Thread thread) {
    return thread.getName().contains("-alarm-");
  }

  void forgetEnded() {
    made.removeIf(thread -> thread.getState() == Thread.State.TERMINATED);
  }

  String dump() {
    StringBuilder dump = new StringBuilder();
    for (Thread thread : alive().sorted(Comparator.comparing(Thread::getName)).toList()) {
      dump.append("%n\"%s\" %s%n".formatted(thread.getName(), thread.getState()));
      for (StackTraceElement frame : thread.getStackTrace()) {
        dump.append("\tat %s%n".formatted(frame));
      }
    }
    return dump.toString();
  }

  private Stream<Thread> alive() {
    return Stream.concat(made.stream(), platformThreads()).filter(Thread::isAlive).distinct();
  }

  /** Far cheaper than {@link Thread#getAllStackTraces}. */
  private static Stream<Thread> platformThreads() {
    ThreadGroup root = Thread.currentThread().getThreadGroup();
    while (root.getParent() != null) {
      root = root.getParent();
    }
    Thread[] threads = new Thread[2 * root.activeCount()];
    root.enumerate(threads);
    return Arrays.stream(threads).filter(Objects::nonNull);
  }
}
