package dev.bobbin.internal.mailboxes;

import dev.bobbin.internal.dispatch.NumberedTask;
import dev.bobbin.internal.dispatch.Turn;
import dev.bobbin.internal.futures.Callbacks;
import dev.bobbin.internal.support.Reporter;
import java.util.List;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A task with a priority and, unless that is null, a key. */
public class KeyedTask<T extends @Nullable Object> extends NumberedTask<T> {
  final @Nullable Object key;

  // Guarded by the monitor of its key's table, or of the batch that it is in.

  /** The mailbox that it is in, as the holder or behind that. */
  @Nullable Mailbox mailbox;

  /** Whether it is to halt its key if it does not succeed. It does that once at most. */
  boolean mayHalt;

  private boolean wasRemoved;
  private volatile boolean aboutToEnd;

  public KeyedTask(
      KeyScope scope,
      Object body,
      @Nullable Object result,
      int priority,
      @Nullable Object key,
      boolean haltsKey) {
    super(scope, body, result, priority);
    this.key = key;
    this.mayHalt = haltsKey;
  }

  private Mailboxes mailboxes() {
    return ((KeyScope) pool()).mailboxes();
  }

  @Override
  protected long enter(long bound) {
    return key == null ? super.enter(bound) : mailboxes().take(this, bound);
  }

  /** Counts it in its group while it waits for its key. Returns false if that group is full. */
  boolean joinGroup(long bound) {
    return true;
  }

  /** Undoes {@link #joinGroup}, for a task that will not {@link #leave}. */
  void quitGroup() {}

  @Override
  public boolean acquire() {
    return key == null ? super.acquire() : mailboxes().acquireFromOutside(this) || acquireIfReady();
  }

  @Override
  protected final boolean acquireToRun() {
    try {
      return !isDone() && acquire();
    } catch (RejectedExecutionException outOfTurn) {
      if (!wasRemoved || !isOutside()) {
        throw outOfTurn;
      }
      // It was removed or handed back, and has no submitter left to be refused.
      failFromOutside(outOfTurn, pool().counts.failed, () -> {});
      return false;
    }
  }

  @Override
  protected @Nullable NumberedTask<?> leave(@Nullable Turn turn) {
    if (key == null) {
      wasRemoved = !isDone();
      return super.leave(turn);
    }
    try {
      if (!hasSucceeded()) {
        wasRemoved = !isDone();
        if (aboutToEnd) {
          haltKey(this::whenDone);
        } else if (mayHalt) {
          // It has ended, or was removed and may never end, so the callbacks behind it cannot wait.
          mailboxes().halt(this);
        }
      }
    } catch (Throwable failure) {
      // The key must be passed on all the same.
      pool().reporter.warn("could not halt a key", failure);
    }
    return mailboxes().release(this, turn);
  }

  /** Call this under the lock, once it is out of its mailbox. */
  @SuppressWarnings("FutureReturnValueIgnored") // With no turn, there is no next task.
  final void leaveMailbox() {
    mailbox = null;
    super.leave(null);
  }

  /** The key is halted before the future fails, so that whoever reads that finds it halted. */
  @Override
  protected boolean triesAgain(Throwable failure) {
    try {
      haltKey(this::whenDone);
    } catch (OutOfMemoryError heapFull) {
      // The future must still fail. This is tried again when the task leaves.
    }
    return false;
  }

  @Override
  protected void beforeRemoval() {
    haltKey(this::addCallback);
    if (key != null && owner() != null) {
      mailboxes().endedWhileRunning(this);
    }
  }

  @Override
  public final void expectEnd() {
    aboutToEnd = true;
  }

  /** Call this just before cancelling it, if that is not to halt its key. */
  protected final void keepKeyOpen() {
    mayHalt = false;
  }

  /** The tasks behind it end at once, but their callbacks must not hold up this one's end. */
  private void haltKey(Consumer<Runnable> afterOwnCallbacks) {
    if (mayHalt) {
      Callbacks callbacks = pool().callbacks;
      List<Runnable> theirs = callbacks.defer(() -> mailboxes().halt(this));
      afterOwnCallbacks.accept(() -> theirs.forEach(callbacks::call));
    }
  }

  @Override
  protected final NumberedTask<?> blocker() {
    return key == null ? this : mailboxes().holderBefore(this);
  }

  @Override
  protected final String describeKey() {
    return "key " + Reporter.quote(String.valueOf(key));
  }

  RejectedExecutionException refusal(String predicate) {
    return pool().reporter.refusal("its " + describeKey() + " " + predicate, null);
  }
}
