package dev.bobbin.benchmarks;

import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.Future;
import java.util.concurrent.RecursiveAction;

/** Sorts random ints. Each step hands one half to the pool, sorts the other itself, and merges. */
final class MergeSort {
  /** A range of at most this many ints is sorted with no further task. */
  private static final int CUT_OFF = 4_096;

  private final int[] unsorted;
  private final int[] expected;
  private final int[] values;
  private final int[] scratch;

  MergeSort(int size) {
    unsorted = new Random(1).ints(size).toArray();
    expected = Arrays.stream(unsorted).sorted().toArray();
    values = new int[size];
    scratch = new int[size];
  }

  /** Sorts a fresh copy, and returns how many ints are in place before the first that is not. */
  int sortOn(ExecutorService pool) throws InterruptedException, ExecutionException {
    int size = values.length;
    System.arraycopy(unsorted, 0, values, 0, size);
    Future<?> whole =
        pool instanceof ForkJoinPool forkJoin
            ? forkJoin.submit(new Forking(0, size))
            : submit(pool, 0, size);
    whole.get();
    int firstWrong = Arrays.mismatch(values, expected);
    return firstWrong < 0 ? size : firstWrong;
  }

  private Future<?> submit(ExecutorService pool, int from, int to) {
    return pool.submit(() -> {
      submitting(pool, from, to);
      return null;
    });
  }

  private void submitting(ExecutorService pool, int from, int to)
      throws InterruptedException, ExecutionException {
    if (to - from <= CUT_OFF) {
      Arrays.sort(values, from, to);
      return;
    }
    int middle = (from + to) >>> 1;
    Future<?> half = submit(pool, from, middle);
    submitting(pool, middle, to);
    half.get();
    merge(from, middle, to);
  }

  private void forking(int from, int to) {
    if (to - from <= CUT_OFF) {
      Arrays.sort(values, from, to);
      return;
    }
    int middle = (from + to) >>> 1;
    Forking half = new Forking(from, middle);
    half.fork();
    forking(middle, to);
    half.join();
    merge(from, middle, to);
  }

  /** Once the left half is used up, the rest of the right half is already in place. */
  private void merge(int from, int middle, int to) {
    System.arraycopy(values, from, scratch, from, middle - from);
    int left = from;
    int right = middle;
    for (int next = from; left < middle; next++) {
      values[next] =
          right < to && values[right] < scratch[left] ? values[right++] : scratch[left++];
    }
  }

  @SuppressWarnings("serial") // Never serialized.
  private final class Forking extends RecursiveAction {
    private final int from;
    private final int to;

    Forking(int from, int to) {
      this.from = from;
      this.to = to;
    }

    @Override
    protected void compute() {
      forking(from, to);
    }
  }
}
