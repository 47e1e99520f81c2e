package dev.bobbin.examples;

import dev.bobbin.Growth;
import dev.bobbin.ThreadPool;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import picocli.CommandLine.Command;

/** A pool's life, told as a depot whose couriers are threads and whose shelf is the queue. */
@Command(name = "depot", description = "Watch a pool grow, refuse, shrink and shut down.")
final class Depot implements Callable<Integer> {
  private static final Duration PAUSE = Duration.ofMillis(200);

  private final CountDownLatch roadsOpen = new CountDownLatch(1);
  private final List<Future<?>> deliveries = new ArrayList<>();
  private final ThreadPool depot =
      ThreadPool.builder("courier")
          .threads(2, 5)
          .queueCapacity(3)
          .growth(Growth.QUEUE_FIRST)
          .keepAlive(Duration.ofSeconds(1))
          .build();

  @Override
  public Integer call() throws InterruptedException, ExecutionException {
    try (depot) {
      System.out.println("The depot keeps 2 couriers, may hire up to 5, and has a shelf for 3.");
      for (int parcel = 1; parcel <= 10; parcel++) {
        receive(parcel);
        Thread.sleep(PAUSE);
      }
      roadsOpen.countDown();
      for (Future<?> delivery : deliveries) {
        delivery.get();
      }
      System.out.printf("%s delivered, %s refused.%n", deliveries.size(), 10 - deliveries.size());

      while (depot.getPoolSize() > depot.getCorePoolSize()) {
        Thread.sleep(PAUSE);
      }
      System.out.printf("The idle go home: %s couriers stay.%n", depot.getPoolSize());
    }
    System.out.println("The depot closes.");
    receive(11);
    return 0;
  }

  private void receive(int parcel) {
    try {
      deliveries.add(depot.submit(() -> deliver(parcel)));
      System.out.printf(
          "Parcel %2s accepted: %s out, %s on the shelf.%n",
          parcel, depot.getActiveCount(), depot.getQueue().size());
    } catch (RejectedExecutionException refusal) {
      System.out.printf("Parcel %2s refused. %s%n", parcel, refusal.getMessage());
    }
  }

  private int deliver(int parcel) throws InterruptedException {
    roadsOpen.await();
    Thread.sleep(PAUSE);
    System.out.printf("Parcel %2s delivered by %s.%n", parcel, Thread.currentThread().getName());
    return parcel;
  }
}
