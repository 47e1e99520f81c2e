package dev.bobbin.stress.soak;

import dev.bobbin.Task;
import java.util.List;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * A task that records its own fate. A second fate fails the soak when it happens, even after the
 * audit. With no fate, the audit waits until the watchdog gives up.
 */
abstract class Probe implements Runnable {
  private static final long NAP_NANOS = 30_000;

  private static final AtomicReferenceFieldUpdater<Probe, Fate> FATE =
      AtomicReferenceFieldUpdater.newUpdater(Probe.class, Fate.class, "fate");

  /** Set while a thread runs a task that it took out of the pool. */
  private static final ThreadLocal<Fate> RECLAIMED_AS = new ThreadLocal<>();

  /** What a task does when it runs. */
  enum Act {
    NOTHING,
    THROW,
    NAP,
    AWAIT_CANCEL,
    INTERRUPT_ITSELF,
    SUBMIT_CHILD,
    AWAIT_CHILD,
    MEET_THE_OTHERS
  }

  final Wave wave;
  final Act act;

  private volatile @Nullable Fate fate;
  private volatile boolean failureSeen;
  private List<Probe> children = List.of();
  private @Nullable Tenant tenant;

  /** The thread that is inside {@link #submit}. Only that thread can find itself here. */
  private @Nullable Thread caller;

  Probe(Wave wave, Act act) {
    this.wave = wave;
    this.act = act;
  }

  /** Runs what the pool gave back, which shows that it is untouched and whose wrapper it is. */
  @SuppressWarnings("FutureReturnValueIgnored") // onComplete returns its own task.
  static void reclaim(Runnable task, Fate fate) {
    RECLAIMED_AS.set(fate);
    try {
      task.run();
      if (task instanceof Task<?> wrapper) {
        // Reads a refusal by its group, which would be logged if nobody else holds this future.
        wrapper.onComplete((_, _) -> {});
      }
    } catch (PlannedFailure planned) {
      planned.noteSeen();
    } finally {
      RECLAIMED_AS.remove();
    }
  }

  static boolean isBeingReclaimed() {
    return RECLAIMED_AS.get() != null;
  }

  abstract void handToPool();

  /** Returns what {@code remove} should be asked for. */
  abstract Runnable asQueued();

  /** Waits until the task has a fate, and checks what its submitter was told. */
  abstract Fate awaitFate() throws InterruptedException;

  /** Cancels the task, if its submitter could. */
  void cancelAsUser(boolean interrupt) {}

  boolean isCancelledWithInterrupt() {
    return false;
  }

  boolean mayBeInterrupted() {
    return wave.subject.isStopping();
  }

  boolean mayMeet(Fate audited) {
    // Its caller may not run it without a permit, or past its group's limit.
    boolean heldBack = audited == Fate.REFUSED && (tenant != null || wave.overload.rate() != null);
    return wave.permits(audited) || (heldBack && wave.permits(Fate.RAN_IN_CALLER));
  }

  boolean isOver() {
    return fate != null;
  }

  /** Returns false from all but the last run of a periodic task. */
  boolean beginRun() {
    return true;
  }

  /** Returns how often the pool's workers are known to have run it. */
  int runsByWorkers(Fate audited) {
    return audited == Fate.RAN ? 1 : 0;
  }

  final Probe withChildren(List<? extends Probe> tasks) {
    children = List.copyOf(tasks);
    return this;
  }

  final Probe inGroup(@Nullable Tenant group) {
    tenant = group;
    return this;
  }

  final @Nullable Tenant tenant() {
    return tenant;
  }

  /** Returns what {@code groupBy} should say as it is submitted. */
  @Nullable Tenant callersTenant() {
    return tenant;
  }

  final void submit() {
    if (wave.overload.groupsByCaller()) {
      Tenant.OF_CALLER.set(callersTenant());
      submitAsCaller();
      Tenant.OF_CALLER.remove();
    } else {
      submitAsCaller();
    }
  }

  private void submitAsCaller() {
    caller = Thread.currentThread();
    try {
      handToPool();
    } catch (RejectedExecutionException refusal) {
      settle(Fate.REFUSED);
    } catch (PlannedFailure planned) {
      planned.noteSeen();
    }
    caller = null;
  }

  @Override
  public final void run() {
    Fate reclaimed = RECLAIMED_AS.get();
    if (reclaimed != null) {
      settle(reclaimed);
    } else if (Thread.currentThread().equals(caller)) {
      wave.countStart(this);
      perform();
      settle(Fate.RAN_IN_CALLER);
    } else if (!runOnWorker()) {
      return;
    }
    if (act == Act.THROW) {
      throw new PlannedFailure(this);
    }
  }

  private boolean runOnWorker() {
    wave.countStart(this);
    checkInterrupt();
    if (!beginRun()) {
      return false;
    }
    perform();
    checkInterrupt();
    if (act == Act.INTERRUPT_ITSELF) {
      Thread.currentThread().interrupt();
    }
    settle(Fate.RAN);
    return true;
  }

  private void perform() {
    if (tenant != null) {
      tenant.begin(this);
      doItsAct();
      tenant.end();
    } else {
      doItsAct();
    }
  }

  private void doItsAct() {
    children.forEach(Probe::submit);
    switch (act) {
      case AWAIT_CHILD -> children.forEach(this::await);
      case NAP -> LockSupport.parkNanos(NAP_NANOS);
      case AWAIT_CANCEL -> spinUntilCancelled();
      case MEET_THE_OTHERS -> wave.meet();
      default -> {}
    }
  }

  private void await(Probe task) {
    try {
      task.awaitFate();
    } catch (InterruptedException interrupt) {
      fail("was interrupted as it waited for its child");
    }
  }

  /** Returns just as a cancel is about to interrupt it, when the next task is most at risk. */
  private void spinUntilCancelled() {
    long start = System.nanoTime();
    while (!isCancelledWithInterrupt() && System.nanoTime() - start < NAP_NANOS) {
      Thread.onSpinWait();
    }
  }

  private void checkInterrupt() {
    if (Thread.currentThread().isInterrupted() && !mayBeInterrupted()) {
      fail("got an interrupt that was not meant for it");
    }
  }

  /** Enters this task in the books, and those that it submitted. */
  final void audit(boolean submittedByTask) throws InterruptedException {
    Fate audited = awaitFate();
    // A worker that may not block runs its own task or is refused, whatever the policy.
    boolean spared = submittedByTask && (audited == Fate.REFUSED || audited == Fate.RAN_IN_CALLER);
    if (!spared && !mayMeet(audited)) {
      fail("met a fate that no rule in force allows");
    }
    wave.subject.books.enter(audited, runsByWorkers(audited));
    if (audited == Fate.RAN || audited == Fate.RAN_IN_CALLER) {
      for (Probe child : children) {
        child.audit(true);
      }
    }
  }

  final void settle(Fate next) {
    Fate before = FATE.getAndSet(this, next);
    // A cancel can succeed between a worker's claim on a future and the first line of its body.
    if (before != null && before != Fate.CANCELLED) {
      fail("met two fates: %s, then %s".formatted(before, next));
    }
  }

  final Fate settleAsCancelledUnlessRun() {
    return FATE.compareAndSet(this, null, Fate.CANCELLED) ? Fate.CANCELLED : awaitSettled();
  }

  final Fate awaitSettled() {
    Fate settled;
    while ((settled = fate) == null) {
      wave.watchdog.await(() -> fate != null, () -> "the fate of " + this);
    }
    return settled;
  }

  final void awaitFailureSeen() {
    wave.watchdog.await(() -> failureSeen, () -> "anyone to be told of the failure of " + this);
  }

  final void fail(String predicate) {
    wave.watchdog.fail(this + " " + predicate);
  }

  @Override
  public String toString() {
    return "%s[act %s, fate %s]".formatted(getClass().getSimpleName(), act, fate);
  }

  /** What a task throws on purpose. */
  static final class PlannedFailure extends RuntimeException {
    private static final long serialVersionUID = 1;

    final transient Probe thrower;

    PlannedFailure(Probe thrower) {
      super("planned", null, false, false);
      this.thrower = thrower;
    }

    void noteSeen() {
      thrower.failureSeen = true;
    }
  }
}
