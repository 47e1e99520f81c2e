package dev.bobbin;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** A builder method that adds something adds it again when it is called again. */
class RepeatedSettingTest extends TaskOptionsFixture {
  private final List<String> events = new CopyOnWriteArrayList<>();
  private final RuntimeException failure = new IllegalStateException("planned");

  @Test
  void contextsAreRestoredInOrderAndUndoneInReverse() throws Exception {
    ThreadPool pool = pool(builder().context(noting("a")).context(noting("b")));

    pool.execute(() -> events.add("task"));

    finish(pool);
    assertThat(events).containsExactly("enter a", "enter b", "task", "leave b", "leave a");
  }

  @Test
  void contextThatCannotBeRestoredUndoesThoseBeforeIt() {
    TaskContext broken =
        () ->
            () -> {
              throw failure;
            };
    ThreadPool pool = pool(builder().context(noting("a")).context(broken));

    assertFailureOf(pool.submit(() -> events.add("task"))).isSameAs(failure);
    assertThat(events).containsExactly("enter a", "leave a");
  }

  @Test
  void contextThatCannotBeUndoneLeavesNoOtherBehind() throws Exception {
    TaskContext broken = () -> () -> throwing(failure)::run;
    ThreadPool pool = pool(builder().context(noting("a")).context(broken));

    pool.submit(NOTHING).get();

    assertThat(events).containsExactly("enter a", "leave a");
    assertThat(timesLogged(failure)).isOne();
  }

  @Test
  void everyFailureHandlerIsToldEvenAfterOneThatThrows() throws Exception {
    RuntimeException broken = new IllegalStateException("broken");
    ThreadPool pool =
        pool(
            builder()
                .onFailure(thrown -> events.add("first"))
                .onFailure(thrown -> throwing(broken).run())
                .onFailure(thrown -> events.add("last")));

    pool.execute(throwing(failure));

    finish(pool);
    assertThat(events).containsExactly("first", "last");
    assertThat(timesLogged(broken)).isOne();
  }

  @Test
  void retriedTypesAddUp() {
    Retry retry = atOnce(2).on(IOException.class).on(TimeoutException.class);

    assertThat(attempts(retry, new IOException())).isEqualTo(2);
    assertThat(attempts(retry, new TimeoutException())).isEqualTo(2);
    assertThat(attempts(retry, failure)).isEqualTo(1);
  }

  @Test
  void retryNeedsOneOfItsTypesAndEveryTest() {
    Retry retry =
        atOnce(2)
            .when(thrown -> thrown.getMessage().contains("busy"))
            .on(IOException.class)
            .when(thrown -> !(thrown instanceof FileNotFoundException));

    assertThat(attempts(retry, new IOException("busy"))).isEqualTo(2);
    assertThat(attempts(retry, new IOException("gone"))).isEqualTo(1);
    assertThat(attempts(retry, new FileNotFoundException("busy"))).isEqualTo(1);
    assertThat(attempts(retry, new TimeoutException("busy"))).isEqualTo(1);
  }

  private int attempts(Retry retry, Exception thrown) {
    AtomicInteger attempts = new AtomicInteger();
    Callable<Void> body =
        () -> {
          attempts.incrementAndGet();
          throw thrown;
        };
    assertFailureOf(pool(builder()).task(body).retry(retry).submit()).isSameAs(thrown);
    return attempts.get();
  }

  private TaskContext noting(String name) {
    return () ->
        () -> {
          events.add("enter " + name);
          return () -> events.add("leave " + name);
        };
  }
}
