package dev.bobbin.examples;

import dev.bobbin.Results;
import dev.bobbin.ThreadPool;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import picocli.CommandLine.Command;

/** Far more tasks than the heap could hold, of which only those in flight ever exist. */
@Command(name = "batch", description = "Map 50 million items in constant memory, with progress.")
final class Batch implements Callable<Integer> {
  private static final int ITEMS = 50_000_000;
  private static final int ITEMS_PER_LINE = ITEMS / 10;

  /** More than the default, so that tasks this small wake the reader less often. */
  private static final int IN_FLIGHT = 10_000;

  @Override
  public Integer call() {
    say("Adding up the digits of %,d numbers, with one task for each.", ITEMS);
    say("The heap may grow to %,d MB, and 64 will do.", Runtime.getRuntime().maxMemory() >> 20);

    Iterable<Integer> numbers = () -> IntStream.range(0, ITEMS).iterator();
    long done = 0;
    long total = 0;
    try (ThreadPool pool = ThreadPool.builder("batch").build();
        Results<Integer> sums = pool.map(numbers, Batch::digitSum).inFlight(IN_FLIGHT)) {
      // Results come to this thread, so the counts need no lock.
      for (int sum : sums) {
        total += sum;
        if (++done % ITEMS_PER_LINE == 0) {
          say("%3d%%  %,10d items done", 100 * done / ITEMS, done);
        }
      }
    }
    say("The digits add up to %,d.", total);
    return 0;
  }

  private static int digitSum(int number) {
    int sum = 0;
    for (int rest = number; rest > 0; rest /= 10) {
      sum += rest % 10;
    }
    return sum;
  }

  @SuppressWarnings("AnnotateFormatMethod") // Error Prone's annotations are not a dependency.
  private static void say(String format, Object... values) {
    System.out.println(String.format(Locale.ROOT, format, values));
  }
}
