package dev.bobbin.examples;

import dev.bobbin.StopReport;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Sets a {@link PartitionConsumer} on a quick partition, a slow one and one with a bad message. */
@Command(name = "consume", description = "Consume partitions in order, and stop cleanly on Ctrl-C.")
final class Consume implements Callable<Integer> {
  private static final long QUICK_MILLIS = 40;
  private static final long SLOW_MILLIS = 160;
  private static final long BAD_OFFSET = 3;

  @Option(names = "--endless", description = "Go on until Ctrl-C or SIGTERM.")
  boolean endless;

  @Override
  public Integer call() throws InterruptedException {
    long length = endless ? Long.MAX_VALUE : 8;
    Partition slow = new Partition("slow", length);
    Partition faulty = new Partition("faulty", length);
    List<Partition> partitions = List.of(new Partition("quick", length), slow, faulty);
    PartitionConsumer consumer =
        new PartitionConsumer(
            partitions,
            (partition, offset) -> {
              Thread.sleep(partition.equals(slow) ? SLOW_MILLIS : QUICK_MILLIS);
              if (partition.equals(faulty) && offset == BAD_OFFSET) {
                throw new IOException("faulty cannot handle " + offset);
              }
              System.out.println("%-6s handled %s".formatted(partition, offset));
            },
            failure -> System.out.println(failure.getMessage() + ", so that partition halts"));

    StopSignal signal = new StopSignal(consumer::requestStop);
    try {
      System.out.printf(
          "Three partitions run side by side, each in order and at most %s messages ahead.%n"
              + "Ctrl-C lets the running messages finish, and starts no more.%n%n",
          PartitionConsumer.WINDOW);
      StopReport report = consumer.run();
      System.out.printf(
          "%nThe stop let %s running messages finish, and cancelled %s that were waiting.%n",
          report.finished(), report.cancelled().size());
      for (Partition partition : partitions) {
        System.out.printf(
            "%-6s would restart at %s, with %s fetched%n",
            partition, partition.committed(), partition.fetched());
      }
      return 0;
    } finally {
      signal.release();
    }
  }
}
