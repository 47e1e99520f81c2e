package dev.bobbin.stress.programs;

import static net.jqwik.api.Arbitraries.just;
import static net.jqwik.api.Arbitraries.of;
import static net.jqwik.api.Combinators.combine;

import dev.bobbin.ThreadPool;
import dev.bobbin.stress.programs.Tasks.Kind;
import dev.bobbin.stress.programs.Tasks.Task;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionHandler;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor.AbortPolicy;
import java.util.concurrent.ThreadPoolExecutor.CallerRunsPolicy;
import java.util.concurrent.ThreadPoolExecutor.DiscardOldestPolicy;
import java.util.concurrent.ThreadPoolExecutor.DiscardPolicy;
import java.util.function.BiFunction;
import java.util.function.Function;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Tuple;

/**
 * The steps that every pool can take. A step picks its task by counting back from the newest, so it
 * still has a meaning when shrinking deletes the steps around it.
 */
final class PoolSteps {
  static final Arbitrary<Kind> KINDS =
      Arbitraries.frequency(
          Tuple.of(5, Kind.BLOCKS),
          Tuple.of(2, Kind.RETURNS),
          Tuple.of(1, Kind.THROWS),
          Tuple.of(1, Kind.BLOCKS_THEN_THROWS));

  private static final Arbitrary<Integer> STEPS_BACK = of(0, 1, 2, 3, 4);

  private PoolSteps() {}

  /** Shutdowns are rare, so that most of a program meets a running pool. */
  static Arbitrary<Step> with(Arbitrary<Step> submissions, Arbitrary<Step> resizes) {
    return Arbitraries.frequencyOf(
        Tuple.of(40, submissions),
        Tuple.of(14, releases()),
        Tuple.of(10, cancels()),
        Tuple.of(4, removals()),
        Tuple.of(3, just(Step.of("purge()", rig -> rig.pool.purge()))),
        Tuple.of(10, resizes),
        Tuple.of(3, prestarts()),
        Tuple.of(5, policies()),
        Tuple.of(1, nullTasks()),
        Tuple.of(2, just(Step.of("shutdown()", rig -> rig.pool.shutdown()))),
        Tuple.of(1, just(new Step("shutdownNow()", rig -> rig.names(rig.pool.shutdownNow())))));
  }

  static Arbitrary<Step> submissions() {
    return Arbitraries.oneOf(
        KINDS.map(kind -> submit("submit(%s)", kind, (rig, task) -> rig.pool.submit(task))),
        KINDS.map(kind -> submit("execute(%s)", kind, PoolSteps::execute)),
        KINDS.map(kind ->
            submit(
                "submit(callable %s)", kind, (rig, task) -> rig.pool.submit(task.asCallable()))));
  }

  /** The children are taken back before one can start, as a pool that steals has its own order. */
  static Arbitrary<Step> offersFromInside() {
    return combine(STEPS_BACK, of(1, 2, 3, 9))
        .as((back, children) ->
            pick(
                "%s offers " + children + " tasks to the queue and removes them",
                back,
                rig -> rig.tasks.running(),
                (rig, parent) ->
                    !rig.pool.isShutdown()
                            && rig.tasks.running().size() == rig.pool.getMaximumPoolSize()
                        ? parent.callInside(() -> offerAndRemove(rig.pool.getQueue(), children))
                        : "left out"));
  }

  private static String offerAndRemove(BlockingQueue<Runnable> queue, int tasks) {
    Runnable child = () -> {};
    int accepted = 0;
    for (int i = 0; i < tasks; i++) {
      accepted += queue.offer(child) ? 1 : 0;
    }
    int size = queue.size();
    int removed = 0;
    while (queue.remove(child)) {
      removed++;
    }
    return "%d accepted, a queue of %d, %d removed".formatted(accepted, size, removed);
  }

  static Arbitrary<Step> resizes() {
    return Arbitraries.oneOf(
        of(1, 2, 3, 4, 0, -1)
            .map(n -> Step.of("setCorePoolSize(" + n + ")", rig -> rig.pool.setCorePoolSize(n))),
        of(1, 2, 3, 4, 0)
            .map(n ->
                Step.of("setMaximumPoolSize(" + n + ")", rig -> rig.pool.setMaximumPoolSize(n))));
  }

  static Step submit(String call, Kind kind, BiFunction<Rig, Task, Future<?>> submission) {
    return Step.of(
        call.formatted("<task> that " + kind.name().toLowerCase(Locale.ROOT).replace('_', ' ')),
        rig -> {
          Task task = rig.about(rig.tasks.add(kind));
          task.future = submission.apply(rig, task);
        });
  }

  private static Future<?> execute(Rig rig, Task task) {
    rig.pool.execute(task);
    return null;
  }

  private static Arbitrary<Step> releases() {
    return STEPS_BACK.map(
        back -> pick("release %s", back, rig -> rig.tasks.running(), PoolSteps::release));
  }

  private static Object release(Rig rig, Task task) {
    task.release();
    return Step.RETURNS;
  }

  private static Arbitrary<Step> cancels() {
    return combine(STEPS_BACK, of(false, true))
        .as((back, interrupt) ->
            pick(
                "%s.cancel(" + interrupt + ")",
                back,
                rig -> rig.tasks.all().stream().filter(task -> task.future != null).toList(),
                (rig, task) -> task.future.cancel(interrupt)));
  }

  private static Arbitrary<Step> removals() {
    return STEPS_BACK.map(back ->
        pick(
            "remove(%s)",
            back,
            rig -> rig.tasks.all(),
            (rig, task) -> rig.pool.remove(task.future == null ? task : (Runnable) task.future)));
  }

  private static Step pick(
      String call, int back, Function<Rig, List<Task>> among, BiFunction<Rig, Task, Object> use) {
    return new Step(
        call.formatted("<" + back + " back>"),
        rig -> {
          List<Task> tasks = among.apply(rig);
          return tasks.isEmpty()
              ? "no task"
              : use.apply(rig, rig.about(tasks.get(Math.floorMod(-1 - back, tasks.size()))));
        });
  }

  private static Arbitrary<Step> prestarts() {
    return of(
        prestart("prestartCoreThread()", ThreadPoolExecutor::prestartCoreThread),
        prestart("prestartAllCoreThreads()", ThreadPoolExecutor::prestartAllCoreThreads));
  }

  private static Step prestart(String text, Function<ThreadPoolExecutor, Object> call) {
    return new Step(
        text, rig -> Allowances.idleThreadsAfterShutdown(rig) ? "left out" : call.apply(rig.pool));
  }

  private static Arbitrary<Step> nullTasks() {
    return of(
        Step.of("execute(null)", rig -> rig.pool.execute(null)),
        Step.of("submit(null)", rig -> rig.pool.submit((Runnable) null)));
  }

  private static Arbitrary<Step> policies() {
    return of(
        policy(new AbortPolicy()),
        policy(new DiscardPolicy()),
        policy(new DiscardOldestPolicy()),
        policy(new CallerRunsPolicy()));
  }

  private static Step policy(RejectedExecutionHandler policy) {
    return Step.of(
        "setRejectedExecutionHandler(" + policy.getClass().getSimpleName() + ")",
        rig ->
            rig.pool.setRejectedExecutionHandler(
                rig.pool instanceof ThreadPool
                    ? policy
                    : Allowances.oneOfTheJdksPoliciesDropsAFuture(policy)));
  }
}
