package dev.bobbin.servers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.bobbin.Overflow;
import dev.bobbin.Scheduler;
import dev.bobbin.ThreadPoolBuilder;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

class ReactorTest extends Fixture {
  private static final Duration MOMENT = Duration.ofMillis(1);

  private reactor.core.scheduler.Scheduler reactor;

  @Test
  void refusalReachesTheSubscriberAndThePoolRecovers() throws Exception {
    List<Future<String>> answers = saturate(Overflow.abort());

    assertThatThrownBy(() -> get(subscribe("refused")))
        .hasCauseInstanceOf(RejectedExecutionException.class);

    openGate();
    assertEachAnswered(answers);
    assertThat(get(subscribe("later"))).isEqualTo("later");
  }

  @Test
  void subscriberOfADiscardedTaskHearsNothing() {
    List<Future<String>> answers = saturate(Overflow.discardOldest());
    subscribe("newer");
    openGate();
    pool.close();
    assertThat(answers).filteredOn(answer -> !answer.isDone()).containsExactly(answers.get(2));
  }

  @Test
  void publishOnKeepsTheOrderAcrossManyThreads() {
    start(unbounded(8));
    assertThat(Flux.range(0, 5_000).hide().publishOn(reactor, 4).collectList().block(PATIENCE))
        .isEqualTo(IntStream.range(0, 5_000).boxed().toList());
  }

  @Test
  void cancellingASubscriptionInterruptsItsTask() {
    start(unbounded(1));
    Disposable running =
        Mono.fromCallable(() -> work("cancelled"))
            .onErrorComplete()
            .subscribeOn(reactor)
            .subscribe();
    awaitLoad(1, 0);
    running.dispose();
    until(() -> interrupted.contains("cancelled"));
  }

  @Test
  void gracefulDisposalFinishesTheQueue() throws Exception {
    List<Future<String>> answers = saturate(Overflow.abort());

    Future<Void> disposed = reactor.disposeGracefully().toFuture();
    assertThat(pool.isShutdown()).isTrue();
    openGate();

    get(disposed);
    assertThat(pool.isTerminated()).isTrue();
    assertEachAnswered(answers);
  }

  @Test
  void plainDisposalInterruptsRunningTasksAndAbandonsTheQueue() {
    List<Future<String>> answers = saturate(Overflow.abort());

    reactor.dispose();
    handedBack = 2;

    until(pool::isTerminated);
    assertThat(interrupted).containsExactlyInAnyOrder("0", "1");
    assertThat(answers.subList(2, 4)).noneMatch(Future::isDone);
  }

  @Test
  void delaysAndIntervalsRunOnASchedulerAndLeaveNoTimerBehind() {
    start(Scheduler.builder("tested"));
    openGate();

    Mono<String> delayed = Mono.delay(MOMENT, reactor).map(tick -> work("delayed"));
    assertThat(delayed.timeout(Duration.ofDays(1), reactor).block(PATIENCE)).isEqualTo("delayed");
    assertThat(Flux.interval(MOMENT, reactor).take(3).collectList().block(PATIENCE))
        .containsExactly(0L, 1L, 2L);

    until(() -> pool.getQueue().isEmpty());
  }

  @Test
  void delayFailsOnAPlainPool() {
    start(unbounded(1));
    assertThatThrownBy(() -> Mono.delay(MOMENT, reactor).block(PATIENCE))
        .isInstanceOf(RejectedExecutionException.class);
  }

  private void start(ThreadPoolBuilder builder) {
    pool = builder.build();
    reactor = Schedulers.fromExecutorService(pool);
  }

  private List<Future<String>> saturate(Overflow whenFull) {
    start(unbounded(2).queueCapacity(2).whenFull(whenFull));
    List<Future<String>> answers = startEach(4, this::subscribe);
    awaitLoad(2, 2);
    return answers;
  }

  private Future<String> subscribe(String name) {
    return Mono.fromCallable(() -> work(name)).subscribeOn(reactor).toFuture();
  }
}
