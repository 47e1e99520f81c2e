package dev.bobbin.servers;

import static com.google.common.util.concurrent.MoreExecutors.directExecutor;
import static com.google.common.util.concurrent.MoreExecutors.getExitingExecutorService;
import static com.google.common.util.concurrent.MoreExecutors.listeningDecorator;
import static com.google.common.util.concurrent.MoreExecutors.shutdownAndAwaitTermination;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.util.concurrent.ListenableFuture;
import com.google.common.util.concurrent.ListeningExecutorService;
import com.google.common.util.concurrent.ListeningScheduledExecutorService;
import dev.bobbin.Overflow;
import dev.bobbin.Scheduler;
import dev.bobbin.ThreadPool;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import org.junit.jupiter.api.Test;

class GuavaTest extends Fixture {
  private ListeningExecutorService listening;

  @Test
  void fullPoolRefusesThenRecoversAndFinishesItsQueueAtShutdown() throws Exception {
    List<Future<String>> answers = saturate(Overflow.abort());
    assertThatThrownBy(() -> submit("refused")).isInstanceOf(RejectedExecutionException.class);

    openGate();
    assertEachAnswered(answers);
    Future<String> later = submit("later");

    assertThat(shutdownAndAwaitTermination(listening, PATIENCE)).isTrue();
    assertThat(get(later)).isEqualTo("later");
  }

  @Test
  void futureThatAPolicyDropsIsCancelled() {
    List<Future<String>> answers = saturate(Overflow.discardOldest());
    submit("newer");
    assertThat(answers).filteredOn(Future::isCancelled).containsExactly(answers.get(2));
  }

  @Test
  void listenersHearOfAFutureThatAStopDrops() throws Exception {
    saturate(Overflow.abort());
    pool.setQueueCapacity(3);
    ListenableFuture<String> queued = submit("queued");
    CompletableFuture<Boolean> heard = new CompletableFuture<>();
    queued.addListener(() -> heard.complete(queued.isCancelled()), directExecutor());

    pool.stop(Duration.ZERO);

    assertThat(get(heard)).isTrue();
  }

  @Test
  void decoratedSchedulerFiresTimersAndForgetsCancelledOnes() throws Exception {
    Scheduler scheduler = Scheduler.builder("tested").build();
    pool = scheduler;
    ListeningScheduledExecutorService timers = listeningDecorator(scheduler);
    openGate();

    assertThat(get(timers.schedule(() -> work("soon"), Duration.ofMillis(1)))).isEqualTo("soon");
    Future<String> distant = timers.schedule(() -> work("distant"), Duration.ofDays(1));
    assertThat(pool.getQueue()).hasSize(1);
    distant.cancel(false);
    assertThat(pool.getQueue()).isEmpty();
  }

  @Test
  void exitingServiceMakesDaemonsOfLaterThreadsOnly() {
    pool = unbounded(2).prestart().build();
    ExecutorService exiting = getExitingExecutorService(pool);
    List<Future<String>> kinds =
        startEach(2, name -> exiting.submit(() -> work(name) + Thread.currentThread().isDaemon()));
    awaitLoad(2, 0);
    openGate();
    assertThat(kinds).map(kind -> get(kind).substring(1)).containsOnly("true", "false");
  }

  @Test
  void exitingServiceLetsTheJvmExitOnceItsQueueIsDone() throws Exception {
    pool = unbounded(1).build();
    Process process =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                Exiting.class.getName())
            .start();
    closing(process::destroyForcibly);

    assertThat(process.waitFor(PATIENCE.toSeconds(), SECONDS)).isTrue();
    assertThat(new String(process.getInputStream().readAllBytes(), UTF_8)).isEqualTo("finished");
  }

  private List<Future<String>> saturate(Overflow whenFull) {
    pool = unbounded(2).queueCapacity(2).whenFull(whenFull).build();
    listening = listeningDecorator(pool);
    List<Future<String>> answers = startEach(4, this::submit);
    awaitLoad(2, 2);
    return answers;
  }

  private ListenableFuture<String> submit(String name) {
    return listening.submit(() -> work(name));
  }

  /** Returns from main with a task in the queue, behind one that waits for the exit to begin. */
  static final class Exiting {
    public static void main(String[] args) {
      ThreadPool pool = ThreadPool.builder("exiting").threads(1).build();
      ExecutorService exiting = getExitingExecutorService(pool);
      exiting.execute(() -> {
        while (!pool.isShutdown()) {
          Thread.yield();
        }
      });
      exiting.execute(() -> System.out.append("finished").flush());
    }
  }
}
