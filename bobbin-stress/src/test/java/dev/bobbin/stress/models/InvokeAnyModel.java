package dev.bobbin.stress.models;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.bobbin.ThreadPool;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

/** The caller of {@code invokeAny} learns the verdict, however the candidates end around it. */
abstract class InvokeAnyModel extends PoolModel {
  @Test
  void failureDoesNotHideALaterSuccess() {
    checkLarge(() -> assertEquals("won", verdict(List.of(InvokeAnyModel::fail, () -> "won"))));
  }

  @Test
  void lastFailureEndsTheWait() {
    checkLarge(() ->
        assertEquals("planned", verdict(List.of(InvokeAnyModel::fail, InvokeAnyModel::fail))));
  }

  private static String verdict(List<Callable<String>> candidates) {
    // With a handler, a failure is not watched by a thread outside the model.
    ThreadPool pool = asleep(builder().threads(2).onFailure(failure -> {}).build());
    AtomicReference<String> verdict = new AtomicReference<>();
    race(() -> {
      try {
        verdict.set(pool.invokeAny(candidates));
      } catch (ExecutionException failed) {
        verdict.set(failed.getCause().getMessage());
      }
    });
    stop(pool);
    return verdict.get();
  }

  private static String fail() {
    throw new IllegalStateException("planned");
  }
}
