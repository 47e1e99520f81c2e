package dev.bobbin.internal.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class TallyTest {
  @Test
  void noIncrementIsLostAsLanesChangeHands() throws InterruptedException {
    Tally tally = new Tally();
    Runnable counter =
        () -> {
          Tally.Hand hand = tally.new Hand();
          for (int i = 1; i <= 500_000; i++) {
            hand.increment();
            if (i % 1_000 == 0) {
              hand.returnLane();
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
