package dev.bobbin.internal.mailboxes;

import static java.util.Objects.requireNonNull;

import dev.bobbin.internal.dispatch.NumberedTask;
import dev.bobbin.internal.dispatch.Turn;
import dev.bobbin.internal.support.Reporter;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A task that may also have a group. With none, it is just a {@link KeyedTask}. */
public class GroupedTask<T extends @Nullable Object> extends KeyedTask<T> {
  final @Nullable Object groupKey;
  final int groupHash;

  /** Whether its last try to enter the pool failed on its group. Only its submitter uses this. */
  boolean foundGroupFull;

  /** Fixed before it enters the pool. */
  protected boolean mayBeDropped = true;

  // Guarded by the monitor of the pool's Groups.
  @Nullable Group group;
  @Nullable GroupedTask<?> olderInGroup;
  @Nullable GroupedTask<?> newerInGroup;
  @Nullable GroupedTask<?> olderInPool;
  @Nullable GroupedTask<?> newerInPool;
  boolean isInHeap;
  boolean isRunning;

  public GroupedTask(
      KeyScope scope,
      Object body,
      @Nullable Object result,
      int priority,
      @Nullable Object key,
      boolean haltsKey,
      @Nullable Object groupKey) {
    super(scope, body, result, priority, key, haltsKey);
    this.groupKey = groupKey;
    this.groupHash = groupKey == null ? 0 : KeyHash.scatter(groupKey.hashCode());
  }

  private Groups groups() {
    return (Groups) requireNonNull(pool().dispatcher().groups());
  }

  @Override
  public final boolean isGrouped() {
    return groupKey != null;
  }

  @Override
  protected final boolean foundGroupFull() {
    return foundGroupFull;
  }

  @Override
  public final long enterReadyQueue(long bound) {
    return isGrouped() ? groups().take(this, bound) : super.enterReadyQueue(bound);
  }

  @Override
  final boolean joinGroup(long bound) {
    return !isGrouped() || groups().join(this, bound);
  }

  @Override
  final void quitGroup() {
    quitGroup(/* waitsAgain= */ false, null);
  }

  /** Frees its place among its group's running tasks, if it has one. */
  protected final void quitGroup(boolean waitsAgain, @Nullable Turn turn) {
    if (isGrouped()) {
      groups().quit(this, waitsAgain, turn);
    }
  }

  @Override
  protected final boolean moveOn() {
    return isGrouped() ? groups().receive(this) : super.moveOn();
  }

  @Override
  public final boolean acquire() {
    if (!isGrouped() || !isOutside()) {
      return super.acquire();
    }
    if (!groups().startOutside(this)) {
      throw pool()
          .reporter
          .refusal(
              "its " + describeGroup() + " is at its running limit, so its caller may not run it.",
              null);
    }
    boolean acquired = false;
    try {
      acquired = super.acquire();
      return acquired;
    } finally {
      if (!acquired) {
        quitGroup();
      }
    }
  }

  @Override
  protected @Nullable NumberedTask<?> leave(@Nullable Turn turn) {
    quitGroup(/* waitsAgain= */ false, turn);
    return super.leave(turn);
  }

  @Override
  protected final List<Thread> groupBlockers() {
    return isGrouped() ? groups().blockersOf(this) : List.of();
  }

  final String describeGroup() {
    return "group " + Reporter.quote(String.valueOf(groupKey));
  }
}
