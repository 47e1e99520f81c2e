package dev.bobbin;

import dev.bobbin.internal.mailboxes.Mailboxes;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.TimeUnit;

/** A live view of the tasks of one key in one pool. Made by {@link ThreadPool#tasksOf}. */
public final class KeyedTasks {
  private final Mailboxes keys;
  private final Object key;

  KeyedTasks(Mailboxes keys, Object key) {
    this.keys = keys;
    this.key = key;
  }

  /** Returns how many are waiting, running or backing off. */
  public int count() {
    return keys.count(key);
  }

  /**
   * Waits until {@link #count} is below a bound, which gives one key's producer back-pressure.
   *
   * @return false if the time ran out first
   */
  public boolean awaitFewerThan(int tasks, Duration timeout) throws InterruptedException {
    if (tasks < 1) {
      throw new IllegalArgumentException("awaitFewerThan: " + tasks + " is less than 1");
    }
    long nanos = TimeUnit.NANOSECONDS.convert(Objects.requireNonNull(timeout, "timeout is null"));
    return keys.awaitFewerThan(key, tasks, nanos);
  }

  /** Cancels them all, interrupts the one that is running, and returns how many there were. */
  public int cancel() {
    return keys.cancel(key);
  }

  /** Whether the key refuses tasks: see {@link TaskBuilder#haltKeyOnFailure}. */
  public boolean isHalted() {
    return keys.isHalted(key);
  }

  /** Lets a halted key accept tasks again. */
  public void resume() {
    keys.resume(key);
  }
}
