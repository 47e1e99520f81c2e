package dev.bobbin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;

class PoolManagerTest extends PoolFixture {
  private static final Duration DAY = Duration.ofDays(1);

  private final PoolManager manager = new PoolManager();

  @Test
  void findsAndListsPoolsUntilTheyTerminate() {
    ThreadPool first = create("first");
    Scheduler second = audited(manager.create("second", name -> Pools.scheduled(name, 1)));
    assertThat(manager.pools()).containsExactly(first, second);
    assertThat(manager.find("second")).containsSame(second);
    assertThat(new PoolManager().find("second")).isEmpty();

    first.close();

    assertThat(manager.find("first")).isEmpty();
    assertThat(List.of(second, create("first"))).isEqualTo(manager.pools());
  }

  @Test
  void duplicateNameIsRefusedBeforeAPoolIsMade() {
    create("io");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> manager.create("io", name -> null))
        .withMessage("name: there is already a pool named \"io\"");
  }

  @Test
  void laterPoolCanStillUseAnEarlierOneWhileItStops() throws Exception {
    ThreadPool back = create("back");
    ThreadPool front = create("front");
    Future<Integer> relayed =
        front.submit(() -> {
          waitUntil(front::isShutdown);
          return back.submit(() -> 1).get();
        });

    assertThat(manager.stopAll(DAY)).isTrue();

    assertThat(relayed.get()).isEqualTo(1);
    assertThat(manager.pools()).isEmpty();
    assertThatIllegalStateException().isThrownBy(() -> create("late"));
  }

  @Test
  void distantTimerIsCancelledAndDoesNotDelayTheStop() {
    Scheduler scheduler = audited(manager.create("timers", name -> Pools.scheduled(name, 1)));
    Future<?> distant = scheduler.schedule(NOTHING, DAY);
    assertThat(manager.stopAll(DAY)).isTrue();
    assertThat(distant).isCancelled();
  }

  @Test
  void atTheDeadlineWorkInEveryPoolIsInterruptedOrCancelled() {
    List<Future<?>> queued = new ArrayList<>();
    for (ThreadPool pool : List.of(create("first"), create("second"))) {
      occupy(pool, 1);
      queued.add(pool.submit(NOTHING));
    }

    assertThat(manager.stopAll(Duration.ofMillis(5))).isFalse();

    assertThat(queued).allMatch(Future::isCancelled);
    waitUntil(() -> manager.pools().isEmpty());
    assertThat(logged).hasSize(2);
  }

  @Test
  void readerGetsEachReportInPlaceOfTheLogOnceAllHaveStopped() {
    ThreadPool idle = create("idle");
    ThreadPool busy = create("busy");
    occupy(busy, 1);
    busy.execute(NOTHING);
    List<StopReport> reports = new ArrayList<>();

    boolean inTime =
        manager.stopAll(
            Duration.ZERO,
            report -> {
              assertThat(idle.isShutdown()).isTrue();
              reports.add(report);
            });

    assertThat(inTime).isFalse();
    assertThat(reports).extracting(StopReport::pool).containsExactly("busy", "idle");
    assertThat(reports).extracting(StopReport::endedInTime).containsExactly(false, true);
    assertThat(reports.get(0).cancelled()).hasSize(2).contains(NOTHING);
    assertThat(logged).isEmpty();
  }

  @Test
  void badArgumentsStopNothing() {
    ThreadPool pool = create("io");
    assertThatThrownBy(() -> manager.stopAll(DAY.negated()))
        .hasMessage("grace: PT-24H is negative");
    assertThatThrownBy(() -> manager.stopAll(DAY, null)).hasMessage("reader is null");
    assertThat(List.of(pool, create("later"))).noneMatch(ThreadPool::isShutdown);
  }

  @Test
  void exitHookLetsQueuedWorkFinish() throws Exception {
    String java = System.getProperty("java.home") + "/bin/java";
    Process process =
        new ProcessBuilder(
                java, "-cp", System.getProperty("java.class.path"), Exiting.class.getName())
            .start();
    assertThat(process.getInputStream()).hasContent("finished");
    assertThat(process.waitFor()).isEqualTo(3);
  }

  static final class Exiting {
    public static void main(String[] args) {
      PoolManager manager = new PoolManager();
      manager.stopAllOnExit(Duration.ZERO);
      manager.stopAllOnExit(Duration.ofMinutes(1));
      ThreadPool pool = manager.create("work", Pools::single);
      pool.execute(() -> waitUntil(pool::isShutdown));
      pool.execute(() -> System.out.println("finished"));
      System.exit(3);
    }
  }

  private ThreadPool create(String name) {
    return audited(manager.create(name, Pools::single));
  }
}
