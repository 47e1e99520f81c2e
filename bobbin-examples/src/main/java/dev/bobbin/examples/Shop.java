package dev.bobbin.examples;

import dev.bobbin.PoolManager;
import dev.bobbin.Pools;
import dev.bobbin.Scheduler;
import dev.bobbin.ThreadPool;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Supplier;

/**
 * A made-up shop. Its four checkout threads can take 50 orders a second, and each minute the orders
 * swell from 20 a second to 120 and back.
 */
final class Shop {
  private static final Duration TICK = Duration.ofMillis(10);
  private static final int TICKS_A_SECOND = 100;
  private static final int TICKS_A_WAVE = 60 * TICKS_A_SECOND;

  private final ThreadPool checkout;
  private final ThreadPool search;
  private final ThreadPool mail;
  private final Scheduler customers;

  // Used by one tick at a time.
  private long ticks;
  private long orders;

  Shop(PoolManager pools) {
    checkout =
        pools.create(
            "checkout", name -> ThreadPool.builder(name).threads(4).queueCapacity(200).build());
    search =
        pools.create(
            "search", name -> ThreadPool.builder(name).threads(2, 24).queueCapacity(500).build());
    mail = pools.create("mail", Pools::single);
    customers = pools.create("customers", name -> Pools.scheduled(name, 1));
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Stopping the pools ends it.
  void open() {
    customers.scheduleAtFixedRate(this::tick, Duration.ZERO, TICK);
  }

  private void tick() {
    double ordersASecond = 70 + 50 * Math.sin(2 * Math.PI * ticks++ / TICKS_A_WAVE);
    arrive(checkout, ordersASecond, () -> new Payment(++orders));
    arrive(search, 2 * ordersASecond, () -> Shop::queryIndex);
    arrive(mail, 2, () -> Shop::sendMail);
  }

  private static void arrive(ThreadPool pool, double perSecond, Supplier<Callable<?>> tasks) {
    // The random part rounds up or down, so that the rate is right on average.
    int arrivals = (int) (perSecond / TICKS_A_SECOND + ThreadLocalRandom.current().nextDouble());
    try {
      for (int i = 0; i < arrivals; i++) {
        pool.task(tasks.get()).execute();
      }
    } catch (RejectedExecutionException full) {
      // The pool counts it, and the console shows it.
    }
  }

  private static boolean queryIndex() throws InterruptedException {
    Thread.sleep(about(30));
    return true;
  }

  private static boolean sendMail() throws InterruptedException {
    Thread.sleep(about(100));
    return true;
  }

  private static long about(long millis) {
    return ThreadLocalRandom.current().nextLong(millis / 2, millis * 3 / 2);
  }

  private record Payment(long order) implements Callable<Boolean> {
    @Override
    public Boolean call() throws InterruptedException {
      waitForBank();
      return true;
    }

    private static void waitForBank() throws InterruptedException {
      Thread.sleep(about(80));
    }

    @Override
    public String toString() {
      return "charge order " + order;
    }
  }
}
