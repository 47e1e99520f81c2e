package dev.bobbin;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import java.io.IOException;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class MapTest extends PoolFixture {
  private static final List<Integer> NUMBERS = IntStream.range(0, 200).boxed().toList();

  private final AtomicInteger pulled = new AtomicInteger();
  private final Iterable<Integer> endless =
      () -> Stream.generate(pulled::getAndIncrement).iterator();
  private final IOException failure = new IOException("unreadable");

  static Stream<Overflow> policies() {
    return Stream.of(
        Overflow.abort(),
        Overflow.discard(),
        Overflow.discardOldest(),
        Overflow.callerRuns(),
        Overflow.block(),
        Overflow.grow());
  }

  @ParameterizedTest
  @MethodSource("policies")
  void tinyPoolGivesEveryResultInOrderUnderEachPolicy(Overflow policy) {
    ThreadPool pool = pool(builder().threads(1).queueCapacity(1).whenFull(policy));
    assertThat(pool.map(NUMBERS, item -> item).stream()).isEqualTo(NUMBERS);
  }

  @ParameterizedTest
  @CsvSource({
    "OWN_QUEUE, 1, 0",
    "OWN_QUEUE, 3, 0",
    "USER_QUEUE, 1, 1",
    "USER_QUEUE, 3, 2",
    "USER_QUEUE, 1, 0",
    "USER_QUEUE, 4, 0"
  })
  void mapDoesNotOverflowAPoolThatItHasToItself(Kind kind, int threads, int capacity) {
    ThreadPool pool = (ThreadPool) pool(kind, threads, threads, capacity);
    assertThat(pool.map(NUMBERS, item -> item).stream()).isEqualTo(NUMBERS);
    assertThat(pool.map(NUMBERS, item -> item).unordered().stream())
        .containsExactlyInAnyOrderElementsOf(NUMBERS);
  }

  @Test
  void emptyInputAndNullsAreOrdinary() {
    ThreadPool pool = twoThreads();
    assertThatThrownBy(pool.map(List.of(), item -> item).iterator()::next)
        .isInstanceOf(NoSuchElementException.class);
    assertThat(pool.map(Arrays.asList(null, 1), item -> item).stream()).containsExactly(null, 1);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void unorderedResultsOvertakeASlowItem(boolean readerIsAWorker) throws Exception {
    ThreadPool pool = pool(builder().threads(3));
    Callable<List<Integer>> read =
        () -> {
          Thread reader = Thread.currentThread();
          Results.Mapper<Integer, Integer> onceAwaited =
              item -> {
                waitUntil(() -> item == 0 || isParked(reader));
                return slowAtZero(item);
              };
          Stream<Integer> results = pool.map(List.of(0, 1), onceAwaited).unordered().stream();
          return results.peek(result -> release()).toList();
        };

    Future<List<Integer>> order =
        readerIsAWorker ? pool.submit(read) : inBackground(read).outcome();

    assertThat(order.get(30, SECONDS)).containsExactly(1, 0);
  }

  @Test
  void inputIsPulledLazilyByTheReaderAndWithinTheBound() {
    Set<Thread> pullers = ConcurrentHashMap.newKeySet();
    Stream<Integer> items =
        Stream.generate(pulled::getAndIncrement).peek(item -> pullers.add(Thread.currentThread()));
    try (Results<Integer> results = twoThreads().map(items::iterator, item -> item).inFlight(4)) {
      Iterator<Integer> reader = results.iterator();
      assertThat(pulled).hasValue(0);
      for (int read = 0; read < 200; read++) {
        assertThat(reader.next()).isEqualTo(read);
        assertThat(pulled).hasValueLessThanOrEqualTo(read + 4);
      }
    }
    assertThat(pullers).containsExactly(Thread.currentThread());
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void endlessMapKeepsNoItemThatWasRead(boolean unordered) {
    Iterable<Object> items = Stream.generate(Object::new)::iterator;
    try (Results<Object> results = twoThreads().map(items, item -> item).inFlight(8)) {
      Iterator<Object> reader = (unordered ? results.unordered() : results).iterator();
      List<Reference<Object>> read = new ArrayList<>();
      while (read.size() < 2_000) {
        read.add(new WeakReference<>(reader.next()));
      }
      read.subList(0, 1_900).stream()
          .filter(item -> !item.refersTo(null))
          .forEach(PoolFixture::waitUntilCollected);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void firstFailureSurfacesAtOnceNamesItsItemAndCancelsTheRest(boolean unordered) throws Exception {
    ThreadPool pool = twoThreads();
    List<String> started = new CopyOnWriteArrayList<>();
    Results<Integer> results =
        pool.map(
            List.of("slow", "bad", "later"),
            item -> {
              started.add(item);
              if (item.equals("bad")) {
                waitUntil(() -> blocked.get() == 1);
                throw failure;
              }
              return slowAtZero(0);
            });

    ItemFailedException thrown = failureOf(unordered ? results.unordered() : results);

    assertThat(thrown)
        .hasCause(failure)
        .hasMessage("Pool \"test\" failed on item 1, \"bad\": java.io.IOException: unreadable");
    assertThat(thrown.item()).isEqualTo("bad");
    assertThat(thrown.index()).isOne();
    waitUntil(() -> blocked.get() == 0);
    finish(pool);
    assertThat(started).containsExactlyInAnyOrder("slow", "bad");
    assertThat(logged).isEmpty();
  }

  @Test
  void failureThatIsClosedUnreadIsLogged() throws Exception {
    ThreadPool pool = pool(builder().threads(1));
    try (Results<Integer> results =
        pool.map(List.of(1, 0), item -> slowAtZero(item) == 0 ? fail() : item)) {
      results.iterator().next();
      release();
      assertThat(pool.awaitIdle(Duration.ofDays(1))).isTrue();
    }

    finish(pool);
    waitUntil(() -> timesLogged(failure) == 1);
  }

  @Test
  void longItemIsShortenedAndKeptOnOneLineInTheMessage() {
    Results<Integer> results = twoThreads().map(List.of("a\n" + "b".repeat(9_000)), item -> fail());
    assertThat(failureOf(results).getMessage()).hasLineCount(1).hasSizeLessThan(400);
  }

  @Test
  void closeCancelsTheRestAndWaitsForRunningBodies() throws Exception {
    Semaphore exit = new Semaphore(0);
    AtomicInteger returned = new AtomicInteger();
    Results<Integer> results =
        pool(builder().threads(1))
            .map(
                endless,
                item -> {
                  if (item > 0) {
                    blocker().run();
                    exit.acquireUninterruptibly();
                  }
                  return returned.incrementAndGet();
                });
    Iterator<Integer> reader = results.iterator();
    reader.next();
    waitUntil(() -> blocked.get() == 1);

    Caller<Integer> closer =
        waiting(() -> {
          results.close();
          return returned.get();
        });
    waitUntil(exit::hasQueuedThreads);
    exit.release(Integer.MAX_VALUE);

    assertThat(closer.result()).isEqualTo(2);
    assertThat(reader.hasNext()).isFalse();
  }

  @Test
  void interruptOfTheReaderCancelsTheItemsAndStaysSet() throws Exception {
    Results<Integer> results = twoThreads().map(List.of(0), this::slowAtZero);
    Caller<Boolean> reader =
        waiting(() -> {
          assertThatThrownBy(results.iterator()::next).isInstanceOf(CancellationException.class);
          return Thread.interrupted();
        });
    waitUntil(() -> blocked.get() == 1);

    reader.thread().interrupt();

    assertThat(reader.result()).isTrue();
    waitUntil(() -> blocked.get() == 0);
  }

  @Test
  void inputThatThrowsReachesTheReaderAndCancelsTheItems() {
    RuntimeException broken = new IllegalStateException("input");
    Stream<Integer> items =
        Stream.of(0, 1)
            .peek(item -> {
              waitUntil(() -> blocked.get() == item);
              (item == 0 ? NOTHING : throwing(broken)).run();
            });

    assertThatThrownBy(twoThreads().map(items::iterator, this::slowAtZero).iterator()::next)
        .isSameAs(broken);
    waitUntil(() -> blocked.get() == 0);
  }

  @Test
  void poolThatIsFullOfOtherWorkAppliesItsPolicy() {
    ThreadPool pool = pool(builder().threads(1).queueCapacity(0));
    occupy(pool, 1);
    assertThatThrownBy(pool.map(endless, item -> item).iterator()::next)
        .isInstanceOf(RejectedExecutionException.class);

    pool.setRejectedExecutionHandler(Overflow.discard());
    assertThat(failureOf(pool.map(endless, item -> item)))
        .hasCauseInstanceOf(CancellationException.class);

    pool.setRejectedExecutionHandler(Overflow.callerRuns());
    assertThat(pool.map(List.of(1, 2), item -> Thread.currentThread()).stream())
        .containsExactly(Thread.currentThread(), Thread.currentThread());
  }

  @Test
  void stopEndsTheReadersWait() {
    ThreadPool pool = twoThreads();
    Caller<Integer> reader = waiting(pool.map(List.of(0), this::slowAtZero).iterator()::next);
    waitUntil(() -> blocked.get() == 1);

    pool.stop(Duration.ZERO);

    assertThat(reader.failure()).hasCauseInstanceOf(CancellationException.class);
    assertThatThrownBy(pool.map(endless, item -> item).iterator()::next)
        .isInstanceOf(RejectedExecutionException.class);
  }

  @Test
  void misuseIsRefusedWithAReason() {
    ThreadPool pool = twoThreads();
    Results<Integer> results = pool.map(NUMBERS, item -> item);
    assertThatThrownBy(() -> pool.map(null, item -> item)).hasMessage("items is null");
    assertThatThrownBy(() -> pool.map(NUMBERS, null)).hasMessage("function is null");
    assertThatThrownBy(() -> results.inFlight(0)).hasMessage("inFlight: 0 is less than 1");

    results.stream().close();

    assertThatIllegalStateException()
        .isThrownBy(results::iterator)
        .withMessage("iterator: the results are already being read, or closed");
    assertThatIllegalStateException().isThrownBy(results::unordered);
    assertThatIllegalStateException().isThrownBy(() -> results.inFlight(1));
  }

  private static ItemFailedException failureOf(Results<?> results) {
    return catchThrowableOfType(ItemFailedException.class, results.iterator()::next);
  }

  private int fail() throws IOException {
    throw failure;
  }

  private int slowAtZero(int item) {
    if (item == 0) {
      blocker().run();
    }
    return item;
  }

  private ThreadPool twoThreads() {
    return pool(builder().threads(2));
  }
}
