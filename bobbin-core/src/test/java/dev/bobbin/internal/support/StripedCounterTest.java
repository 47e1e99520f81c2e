package dev.bobbin.internal.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class StripedCounterTest {
  @Test
  void noIncrementIsLostAsLanesChangeHands() throws InterruptedException {
    StripedCounter tally = new StripedCounter();
    Runnable counter =
        () -> {
          StripedCounter.Writer hand = tally.new Writer();
          for (int i = 1; i <= 500_000; i++) {
            hand.increment();
            if (i % 1_000 == 0) {
              hand.returnCell();
            }
          }
        };
    List<Thread> threads = Stream.generate(() -> new Thread(counter)).limit(20).toList();

    threads.forEach(Thread::start);
    for (Thread thread : threads) {
      thread.join();
    }

    assertThat(tally.sum()).isEqualTo(10_000_000);
  }
}
