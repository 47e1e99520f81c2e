package dev.bobbin;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A task's context reaches its callbacks and stages, and the tasks that they submit. */
class CallbackContextTest extends TaskOptionsFixture {
  private final ThreadLocal<String> user = new ThreadLocal<>();

  enum End {
    SUCCESS,
    FAILURE,
    RETRY,
    CANCEL,
    TIMEOUT
  }

  @ParameterizedTest
  @EnumSource
  void taskFromACallbackOrStageHasTheContextOfTheTaskThatEnded(End end) throws Exception {
    ThreadPool pool = busy(onManualTime().threads(1).context(TaskContext.of(user)));
    user.set("ann");
    Task<String> task =
        switch (end) {
          case SUCCESS, CANCEL -> named(pool, "task").submit();
          case FAILURE -> failing(pool, "task", 1).submit();
          case RETRY -> failing(pool, "task", 1).retry(atOnce(2)).runTimeout(HOUR).submit();
          case TIMEOUT -> named(pool, "task").timeout(SECOND).submit();
        };
    user.set("bob");
    CompletableFuture<Future<String>> fromCallback = new CompletableFuture<>();
    task.onComplete((result, failure) -> fromCallback.complete(pool.submit(user::get)));
    CompletableFuture<String> fromStage =
        task.toCompletableFuture()
            .handle((result, failure) -> result)
            .thenApplyAsync(result -> user.get(), pool);

    if (end == End.CANCEL) {
      task.cancel(false);
    } else if (end == End.TIMEOUT) {
      time.advance(SECOND);
    }
    release();

    assertThat(resultOf(resultOf(fromCallback))).isEqualTo("ann");
    assertThat(resultOf(fromStage)).isEqualTo("ann");
    assertThat(user.get()).isEqualTo("bob");
  }
}
