package dev.bobbin.internal.queue;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** At toy sizes, so that almost every operation is near the edge of a chunk. */
class TaskQueueTest {
  private record Item(int number) implements Runnable {
    @Override
    public void run() {}
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 70})
  void behavesAsAListDoes(int chunkSize) {
    for (int seed = 0; seed < 200; seed++) {
      Random random = new Random(seed);
      Model model = new Model(chunkSize, "seed " + seed);
      for (int step = 0; step < 400; step++) {
        switch (random.nextInt(7)) {
          case 0, 1, 2 -> model.offer(random.nextInt(10) > 0);
          case 3 -> model.poll(random.nextBoolean());
          case 4, 5 -> model.remove(random);
          default -> model.compare(random.nextInt(4));
        }
        if (random.nextInt(500) == 0) {
          model.close();
        }
      }
    }
  }

  @Test
  void queueThatOnlyHadReservationsDoesNotSeemLong() {
    TaskQueue queue = new TaskQueue(512);
    Cursor cursor = new Cursor();

    for (int i = 0; i < 1_000; i++) {
      queue.reserve(Long.MAX_VALUE);
      assertThat(queue.poll(cursor)).isNull();
      assertThat(queue.seemsLong()).isFalse();
    }
  }

  /** Does each operation on a queue and on a list, and compares. */
  private static final class Model {
    private final TaskQueue queue;
    private final String seed;
    private final List<Runnable> list = new ArrayList<>();
    private final Cursor cursor = new Cursor();
    private int appended;
    private int taken;
    private boolean closed;

    Model(int chunkSize, String seed) {
      this.queue = new TaskQueue(chunkSize);
      this.seed = seed;
    }

    void offer(boolean hasRoom) {
      Item item = new Item(appended);
      long expected = closed ? TaskQueue.CLOSED : hasRoom ? appended : TaskQueue.FULL;
      assertThat(queue.offer(item, appended + (hasRoom ? 1 : 0))).as(seed).isEqualTo(expected);
      if (expected >= 0) {
        list.add(item);
        appended++;
      }
    }

    void poll(boolean asNewcomer) {
      Runnable expected = list.isEmpty() ? null : list.remove(0);
      taken += expected == null ? 0 : 1;
      assertThat(queue.poll(asNewcomer ? new Cursor() : cursor)).as(seed).isSameAs(expected);
    }

    void remove(Random random) {
      if (!list.isEmpty()) {
        int index = random.nextInt(list.size());
        Slot slot = queue.traverse().next(taken + index);
        assertThat(slot.task()).as(seed).isSameAs(list.remove(index));
        assertThat(slot.remove()).as(seed).isTrue();
        assertThat(slot.remove()).as(seed).isFalse();
      }
    }

    void close() {
      queue.close();
      closed = true;
    }

    void compare(int skipped) {
      assertThat(rest(queue.traverse(), taken + skipped))
          .as(seed)
          .isEqualTo(list.stream().skip(skipped).toList());
      assertThat(queue.peek(cursor)).as(seed).isSameAs(list.isEmpty() ? null : list.get(0));
      assertThat(queue.appended()).as(seed).isEqualTo(appended);
      assertThat(queue.removed()).as(seed).isEqualTo(appended - taken - list.size());
      assertThat(queue.hasWork()).as(seed).isEqualTo(closed || !list.isEmpty());
      assertThat(queue.isExhausted()).as(seed).isEqualTo(closed && list.isEmpty());
    }
  }

  @Test
  void traversalThatTheHeadOvertookGoesOn() {
    TaskQueue queue = new TaskQueue(2);
    IntStream.range(0, 9).forEach(i -> queue.offer(new Item(i), Long.MAX_VALUE));
    Traversal traversal = queue.traverse();
    traversal.next(0);

    IntStream.range(0, 7).forEach(i -> queue.poll(new Cursor()));

    assertThat(rest(traversal, 0)).containsExactly(new Item(7), new Item(8));
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1})
  void removalsLeaveNoChunksBehind(int stuckAtTheHead) {
    TaskQueue queue = new TaskQueue(2);
    IntStream.range(0, stuckAtTheHead).forEach(i -> queue.offer(new Item(i), Long.MAX_VALUE));

    for (int i = 0; i < 1_000; i++) {
      queue.offer(new Item(i), Long.MAX_VALUE);
      queue.traverse().next(stuckAtTheHead).remove();
    }

    assertThat(Stream.iterate(queue.head(), chunk -> chunk != null, chunk -> chunk.next).count())
        .isLessThanOrEqualTo(3);
  }

  @Test
  void racingThreadsGetEachTaskOnceAndInOrder() throws Exception {
    int each = 200_000;
    TaskQueue queue = new TaskQueue(2);
    AtomicIntegerArray got = new AtomicIntegerArray(2 * each);
    AtomicInteger producing = new AtomicInteger(2);
    Function<Integer, Runnable> producer =
        parity ->
            () -> {
              IntStream.range(0, each)
                  .forEach(i -> queue.offer(new Item(2 * i + parity), Long.MAX_VALUE));
              if (producing.decrementAndGet() == 0) {
                queue.close();
              }
            };
    Runnable consumer = () -> consumeInOrder(queue, got);
    Runnable remover = () -> removeMost(queue, got);

    CompletableFuture.allOf(
            Stream.of(producer.apply(0), producer.apply(1), consumer, consumer, remover, remover)
                .map(body -> CompletableFuture.runAsync(body, task -> new Thread(task).start()))
                .toArray(CompletableFuture<?>[]::new))
        .get();

    assertThat(IntStream.range(0, got.length()).filter(i -> got.get(i) != 1)).isEmpty();
  }

  private static void consumeInOrder(TaskQueue queue, AtomicIntegerArray got) {
    Cursor cursor = new Cursor();
    int[] last = {-1, -1};
    while (!queue.isExhausted()) {
      if (queue.poll(cursor) instanceof Item item) {
        assertThat(item.number).isGreaterThan(last[item.number % 2]);
        last[item.number % 2] = item.number;
        got.incrementAndGet(item.number);
      }
    }
  }

  private static void removeMost(TaskQueue queue, AtomicIntegerArray got) {
    while (!queue.isExhausted()) {
      Traversal traversal = queue.traverse();
      for (Slot slot; (slot = traversal.next(0)) != null; ) {
        if (slot.task() instanceof Item item && item.number % 20 > 2 && slot.remove()) {
          got.incrementAndGet(item.number);
        }
      }
    }
  }

  private static List<Runnable> rest(Traversal traversal, long skipped) {
    return Stream.generate(() -> traversal.next(skipped))
        .takeWhile(slot -> slot != null)
        .map(Slot::task)
        .toList();
  }
}
