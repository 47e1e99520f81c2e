package dev.bobbin;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What only a whole JVM shows: its exit, and a small heap. */
class ExitTest {
  private static final String FAILURE = "java.lang.IllegalStateException: planned";

  @Test
  void failureThatIsReadAfterCloseIsNotReportedAndLeavesNoHookOrThread() throws Exception {
    ForkedJvm jvm = run("readAfterClose");

    assertThat(jvm.err()).isEmpty();
    assertThat(jvm.out().lines()).containsExactly("hooks while unread: 1", "hooks once read: 0");
  }

  @ParameterizedTest
  @ValueSource(strings = {"neverRead", "exitWithALivePool", "failDuringExit"})
  void failureThatIsUnreadAtExitIsReportedOnce(String program) throws Exception {
    assertThat(run(program).err()).containsOnlyOnce(FAILURE).contains("Pool \"job\" ran a task");
  }

  @Test
  void failureThatIsBeingLoggedAtExitIsNotLost() throws Exception {
    assertThat(run("collectedJustBeforeExit").err()).contains(FAILURE);
  }

  @Test
  void stagesThatAShutdownHookLeavesAreCountedThoughTheLogHasClosed() throws Exception {
    assertThat(run("stagesLeftByStopAllOnExit").err())
        .contains("3 CompletableFuture stages", "3 handed back")
        .doesNotContain("InterruptedException");
  }

  @Test
  void jvmWaitsForATaskWhoseWorkerTheTimerThreadStarted() throws Exception {
    assertThat(run("taskOnAWorkerFromTheTimerThread").out()).contains("daemon: false");
  }

  @Test
  void floodOfUnreadFailuresIsCountedAndSampledInASmallHeap() throws Exception {
    ForkedJvm jvm = run("manyFailuresInOnePool");

    assertThat(jvm.err()).isEmpty();
    assertThat(jvm.out()).contains("reported 150000");
    assertThat(Long.parseLong(jvm.out().replaceAll("(?s).*samples ", "").strip()))
        .isBetween(100L, 500L);
  }

  @Test
  void unreadFailuresOfOnePoolAfterAnotherFitInASmallHeapToo() throws Exception {
    assertThat(run("manyFailuresInManyPools").out()).contains("reported 150000");
  }

  private static ForkedJvm run(String program) throws Exception {
    return ForkedJvm.run(
        List.of(
            "-Xmx32m",
            "-XX:+ExitOnOutOfMemoryError",
            "--add-opens=java.base/java.lang=ALL-UNNAMED"),
        ExitPrograms.class,
        program);
  }
}
