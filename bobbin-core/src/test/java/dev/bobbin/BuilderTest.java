package dev.bobbin;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.concurrent.ThreadFactory;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

class BuilderTest extends PoolFixture {
  @Test
  void defaults() {
    ThreadPool pool = pool(ThreadPool.builder("plain"));
    int processors = Runtime.getRuntime().availableProcessors();

    assertThat(pool.getCorePoolSize()).isEqualTo(processors);
    assertThat(pool.getMaximumPoolSize()).isEqualTo(processors);
    assertThat(pool.getPoolSize()).isZero();
    assertThat(pool.getQueueCapacity()).isEqualTo(100_000);
    assertThat(pool.getKeepAliveTime(SECONDS)).isEqualTo(60);
    assertThat(pool.getRejectedExecutionHandler()).hasToString("Overflow.abort()");
  }

  @Test
  void badSettingsAreNamedWithTheirValues() {
    refused(() -> builder().threads(16, 2), "threads: minimum 16 exceeds maximum 2");
    refused(() -> builder().threads(-1, 2), "threads: minimum -1 is negative");
    refused(() -> builder().threads(0), "threads: maximum 0 is less than 1");
    refused(() -> builder().queueCapacity(-5), "queueCapacity: -5 is negative");
    refused(() -> builder().keepAlive(Duration.ZERO), "keepAlive: PT0S is not positive");
    refused(() -> ThreadPool.builder(" "), "name: \" \" is blank");
    refused(() -> Overflow.block(Duration.ofSeconds(-1)), "block: timeout PT-1S is negative");
    refused(() -> Overflow.grow(0, 1), "grow: thread ceiling 0");
    refused(() -> Overflow.grow(1, -1), "grow: queue ceiling -1");
  }

  @Test
  void contradictionsAreRefused() {
    refused(
        builder().keepAlive(Duration.ofSeconds(1)).neverRetire()::build,
        "keepAlive: PT1S contradicts neverRetire()");
    refused(
        builder().threads(8, 50).queueCapacity(Integer.MAX_VALUE).growth(Growth.QUEUE_FIRST)::build,
        "growth: QUEUE_FIRST on an unbounded queue never grows from 8 threads to the maximum 50");
  }

  @Test
  void prestartStartsTheMinimum() {
    assertThat(pool(builder().threads(3, 9).prestart()).getPoolSize()).isEqualTo(3);
  }

  @Test
  void failedPrestartLeavesNoThreadBehind() {
    ThreadFactory onlyOne = body -> threads.isEmpty() ? factory.newThread(body) : null;

    assertThatIllegalStateException()
        .isThrownBy(builder().threads(3).threadFactory(onlyOne).prestart()::build)
        .withMessageContaining("after 1 of 3 threads");
    waitUntil(() -> !threads.get(0).isAlive());
  }

  @Test
  void nameStaysTextInMessages() {
    ThreadPool pool = pool(ThreadPool.builder("a\"%s{0}\nb"));
    pool.shutdown();
    assertThatThrownBy(() -> pool.execute(NOTHING))
        .hasMessage("Pool \"a\\\"%s{0}\\" + "u000ab\" refused a task: it is shut down.");
  }

  private static void refused(ThrowingCallable call, String message) {
    assertThatIllegalArgumentException().isThrownBy(call).withMessageStartingWith(message);
  }
}
