package dev.bobbin.internal.observe;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import dev.bobbin.internal.dispatch.Dispatcher;
import dev.bobbin.internal.dispatch.GroupSource;
import dev.bobbin.internal.dispatch.OwnQueueDispatcher;
import dev.bobbin.internal.dispatch.RateLimiter;
import dev.bobbin.internal.futures.Wrapper;
import dev.bobbin.internal.support.RecentTrouble;
import dev.bobbin.internal.support.Reporter;
import dev.bobbin.internal.workers.RunState;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Says in one sentence what a pool is doing. */
public final class Diagnosis {
  /** Taking a stack trace pauses its thread, so at most this many are sampled. */
  private static final int MOST_STACKS = 64;

  private static final int MOST_NAMES = 3;

  /** Frames that say how a task waits or came to run, and not what it is doing. */
  private static final Pattern FRAMEWORK_CODE =
      Pattern.compile(
          "(javax?|jdk|sun|com\\.sun|dev\\.bobbin\\.internal)\\..*|dev\\.bobbin\\.(ThreadPool|Results)\\b.*|.*\\$\\$Lambda.*");

  /** What may lie between a task and its wait for a future: streams, locks and the like. */
  private static final Pattern WAITING_CODE =
      Pattern.compile("(java\\.(util|lang)|jdk\\.internal\\.(misc|vm))\\..*|.*\\$\\$Lambda.*");

  private static final Pattern WAIT_FOR_A_FUTURE =
      Pattern.compile(
          "java\\.util\\.concurrent\\."
              + "(CompletableFuture|FutureTask|ForkJoinTask|ExecutorCompletionService)"
              + "\\.(join|get|take)");

  private record Activity(boolean blocked, String place) {}

  private Diagnosis() {}

  public static String of(Dispatcher dispatcher) {
    if (dispatcher.workers().state() == RunState.TERMINATED) {
      return "terminated";
    }
    String state =
        dispatcher.workers().isShutdown()
            ? "shutting down: "
            : dispatcher.isPaused() ? "paused: " : "";
    long notReady = dispatcher.countInGates();
    String verdict =
        dispatcher.queue().size() > notReady && everyThreadWaitsForAFuture(dispatcher)
            ? "; it looks deadlocked, as every thread waits for a future that a queued task may be"
                + " needed to complete"
            : "";
    long now = System.nanoTime();
    RecentTrouble recent = dispatcher.counts().recent;
    return Stream.of(
            state + threads(dispatcher),
            queue(dispatcher, notReady) + verdict,
            largestGroups(dispatcher),
            recent.describeRefusals(now),
            recent.describeFailures(now))
        .filter(clause -> !clause.isEmpty())
        .collect(Collectors.joining("; "));
  }

  private static @Nullable GroupSource groupsOf(Dispatcher dispatcher) {
    return dispatcher instanceof OwnQueueDispatcher own ? own.groups() : null;
  }

  private static String largestGroups(Dispatcher dispatcher) {
    GroupSource groups = groupsOf(dispatcher);
    String largest = groups == null ? "" : groups.describeLargest();
    return largest.isEmpty() ? "" : "the groups with the most waiting tasks are " + largest;
  }

  private static boolean everyThreadWaitsForAFuture(Dispatcher dispatcher) {
    Set<Thread> all = dispatcher.workers().byThread().keySet();
    return !all.isEmpty()
        && all.stream().allMatch(thread -> thread.getState() == Thread.State.WAITING)
        && all.stream().limit(MOST_STACKS).allMatch(Diagnosis::waitsForAFuture);
  }

  /** False if JDK code, such as the HTTP client, waits for a future on the task's behalf. */
  private static boolean waitsForAFuture(Thread thread) {
    return Arrays.stream(thread.getStackTrace())
        .takeWhile(frame -> WAITING_CODE.matcher(frame.getClassName()).matches())
        .anyMatch(frame -> WAIT_FOR_A_FUTURE.matcher(nameOf(frame)).matches());
  }

  private static String nameOf(StackTraceElement frame) {
    return frame.getClassName() + "." + frame.getMethodName();
  }

  private static String threads(Dispatcher dispatcher) {
    List<Thread> running =
        dispatcher.workers().byThread().entrySet().stream()
            .filter(worker -> worker.getValue().currentTask() != null)
            .map(Map.Entry::getKey)
            .toList();
    int all = Math.max(running.size(), dispatcher.workers().size());
    if (running.isEmpty()) {
      // A busy thread has no current task while it is between two tiny ones.
      int busy = Math.min(all, dispatcher.activeCount());
      return all == 0
          ? "there is no thread"
          : busy > 0 ? share(busy, all) + " busy" : share(all, all) + " idle";
    }
    int sampled = Math.min(running.size(), MOST_STACKS);
    Map.Entry<Activity, Long> commonest =
        running.stream()
            .limit(sampled)
            .collect(groupingBy(Diagnosis::activityOf, counting()))
            .entrySet()
            .stream()
            .max(
                Map.Entry.<Activity, Long>comparingByValue()
                    .thenComparing(Comparator.comparing(each -> each.getKey().toString())))
            .orElseThrow();
    String doing =
        (commonest.getKey().blocked ? " blocked in " : " running ")
            + commonest.getKey().place
            + taskNames(dispatcher);
    long alike = commonest.getValue();
    if (alike == sampled) {
      return share(running.size(), all) + doing;
    }
    String some =
        sampled == running.size() ? "" + alike : "about " + alike * running.size() / sampled;
    return share(running.size(), all) + " busy, " + some + " of them" + doing;
  }

  /** Lists some of the running tasks that were given a name. */
  private static String taskNames(Dispatcher dispatcher) {
    List<String> names =
        dispatcher.workers().byThread().values().stream()
            .flatMap(worker -> Stream.ofNullable(worker.currentTask()))
            .map(Wrapper::innermost)
            .filter(task -> TaskNames.givenName(task) != null)
            .map(TaskNames::withoutAsking)
            .distinct()
            .sorted()
            .toList();
    return names.isEmpty() ? "" : " (" + Reporter.quoteSome(names, MOST_NAMES) + ")";
  }

  private static String share(int some, int all) {
    if (some == all) {
      return all == 1 ? "the only thread is" : "all " + all + " threads are";
    }
    return some + " of " + all + " threads " + (some == 1 ? "is" : "are");
  }

  private static Activity activityOf(Thread thread) {
    StackTraceElement[] stack = thread.getStackTrace();
    String place =
        Arrays.stream(stack)
            .filter(frame -> !FRAMEWORK_CODE.matcher(frame.getClassName()).matches())
            .findFirst()
            .or(() -> Arrays.stream(stack).findFirst())
            .map(Diagnosis::nameOf)
            .orElse("an unknown place");
    return new Activity(isBlocked(thread, stack), place);
  }

  static boolean isBlocked(Thread thread, StackTraceElement[] stack) {
    return thread.getState() != Thread.State.RUNNABLE
        || (stack.length > 0 && isInputOrOutput(stack[0]));
  }

  /** The JVM counts a thread that waits for a socket or a file as runnable. */
  private static boolean isInputOrOutput(StackTraceElement frame) {
    return frame.isNativeMethod()
        && frame.getClassName().matches("(sun\\.nio|java\\.(io|net))\\..*");
  }

  private static String queue(Dispatcher dispatcher, long notReady) {
    int size = dispatcher.queue().size();
    if (size == 0) {
      return "no task waits";
    }
    GroupSource groups = groupsOf(dispatcher);
    long forGroup = groups == null ? 0 : Math.min(size, groups.heldBack());
    long forKey = Math.min(size, notReady) - forGroup;
    RateLimiter limit =
        size > notReady && dispatcher instanceof OwnQueueDispatcher own
            ? own.overload().exhaustedLimit()
            : null;
    return (size == 1 ? "1 task waits" : size + " tasks wait")
        + (limit == null ? "" : ", " + (size - notReady) + " for the " + limit.describe())
        + (forGroup > 0 ? ", " + forGroup + " for their group's running limit" : "")
        + (forKey > 0 ? ", " + forKey + " for a key or a retry" : "")
        + (size >= dispatcher.capacity() ? ", and the queue is full" : "");
  }
}
