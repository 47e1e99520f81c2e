package dev.bobbin.stress.models;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.bobbin.ItemFailedException;
import dev.bobbin.Results;
import dev.bobbin.ThreadPool;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

/** A failure wakes the reader of {@code map}, even as it begins to wait for an earlier item. */
abstract class MapModel extends PoolModel {
  @Test
  void failureWakesTheReader() {
    checkLarge(() -> {
      // With a handler, the failure is not left to the cleaner's thread.
      ThreadPool pool = asleep(builder().threads(2).onFailure(failure -> {}).build());
      List<Runnable> items = List.of(Job.blocking(), MapModel::fail);
      AtomicLong failedIndex = new AtomicLong(-1);
      race(() -> {
        try (Results<Runnable> results = pool.map(items, MapModel::run)) {
          results.iterator().next();
        } catch (ItemFailedException failure) {
          failedIndex.set(failure.index());
        }
      });
      assertEquals(1, failedIndex.get(), "the item that the reader was told of");
      stop(pool);
    });
  }

  private static Runnable run(Runnable item) {
    item.run();
    return item;
  }

  private static void fail() {
    throw new IllegalStateException("planned");
  }
}
