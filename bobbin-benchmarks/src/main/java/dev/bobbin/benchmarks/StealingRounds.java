package dev.bobbin.benchmarks;

import dev.bobbin.ThreadPoolBuilder;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;

/** The rounds in which workers submit most of the tasks. A wrong result fails the round. */
final class StealingRounds {
  private StealingRounds() {}

  static Round chains(Contender contender, int threads, int batch) throws Exception {
    ExecutorService pool = open(contender, threads, /* tasksWait= */ false);
    return checked(pool, batch, new Chains(pool, batch)::built);
  }

  static Round loopingChains(Contender contender, int threads, int batch) throws Exception {
    ExecutorService pool = open(contender, threads, /* tasksWait= */ false);
    return checked(pool, batch, new Chains(pool, batch)::looping);
  }

  static Round recursion(Contender contender, int threads, int batch) throws Exception {
    int depth = Fibonacci.depthWithin(batch);
    ExecutorService pool = open(contender, threads, /* tasksWait= */ true);
    return checked(pool, batch, () -> Fibonacci.computeOn(pool, depth));
  }

  /** The batch is the number of ints, so the cost is for each int. */
  static Round sort(Contender contender, int threads, int batch) throws Exception {
    MergeSort sort = new MergeSort(batch);
    ExecutorService pool = open(contender, threads, /* tasksWait= */ true);
    return checked(pool, batch, () -> sort.sortOn(pool));
  }

  static Round treeWalk(Contender contender, int threads, int batch) throws Exception {
    TreeWalk tree = new TreeWalk(batch);
    ExecutorService pool = open(contender, threads, /* tasksWait= */ false);
    return checked(pool, batch, () -> tree.walkOn(pool));
  }

  private static ExecutorService open(Contender contender, int threads, boolean tasksWait)
      throws Exception {
    if (contender != Contender.BOBBIN) {
      return contender.service(threads);
    }
    ThreadPoolBuilder builder = Contender.bobbin(threads).workStealing();
    return (tasksWait ? builder.helpWhileWaiting() : builder).build();
  }

  static Round checked(ExecutorService pool, int expected, Callable<Integer> body) {
    return new Round(
        () -> {
          int result = body.call();
          if (result != expected) {
            throw new IllegalStateException(
                "A round gave " + result + " instead of " + expected + " on " + pool);
          }
          return result;
        },
        pool::shutdownNow);
  }
}
