package dev.bobbin.stress.soak;

import dev.bobbin.ThreadPool;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Phaser;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The tasks between two pauses. Nothing is submitted or changed in a pause until all of them have a
 * fate, so nothing can rescue one that is stranded.
 */
final class Wave {
  private static final int TENANTS = 3;

  final Subject subject;
  final ThreadPool pool;
  final Watchdog watchdog;
  final Overload overload;

  final List<Key> keys = List.of(new Key(), new Key(), new Key());

  /** Whether the pool is shut down during this wave. */
  final boolean last;

  /** Written under this object's monitor, and read once the writers have been joined. */
  private final Set<Fate> permitted =
      EnumSet.of(Fate.RAN, Fate.CANCELLED, Fate.REMOVED, Fate.HANDED_BACK);

  private final Phaser meeting = new Phaser();
  private final List<Tenant> tenants;
  private final @Nullable StartMeter meter;

  Wave(Subject subject, boolean last) {
    this.subject = subject;
    this.pool = subject.pool;
    this.watchdog = subject.watchdog;
    this.last = last;
    this.overload = subject.recipe.overload();
    Overload.Groups groups = overload.groups();
    this.tenants =
        groups == null
            ? List.of()
            : Stream.generate(() -> new Tenant(groups.running())).limit(TENANTS).toList();
    Overload.Rate rate = overload.rate();
    this.meter = rate == null ? null : new StartMeter(rate, subject.startsWithNoPermit());
    permit(Policy.of(pool));
  }

  /** Returns null for no group. The first tenant is the busiest. */
  @Nullable Tenant drawTenant(Dice dice) {
    return tenants.isEmpty() || dice.oneIn(4) ? null : tenants.get(dice.scaleUpTo(TENANTS) - 1);
  }

  /** Like {@link #drawTenant}, for a task that has no way to name its group. */
  @Nullable Tenant drawCallersTenant(Dice dice) {
    return overload.groupsByCaller() ? drawTenant(dice) : null;
  }

  void countStart(Probe task) {
    if (meter != null) {
      meter.count(task);
    }
  }

  /** Call this before the change, and restore the limit within this wave. */
  void noteRateChange() {
    subject.noteRateChange();
    if (meter != null) {
      meter.waive();
    }
  }

  void changePolicy(Policy policy) {
    permit(policy);
    pool.setRejectedExecutionHandler(policy.handler());
  }

  synchronized void permit(Fate fate) {
    permitted.add(fate);
  }

  boolean permits(Fate fate) {
    return permitted.contains(fate);
  }

  void inviteToMeeting(int tasks) {
    meeting.bulkRegister(tasks);
  }

  /** Blocks until all the invited tasks are running. */
  void meet() {
    meeting.arriveAndAwaitAdvance();
  }

  private void permit(Policy policy) {
    policy.whenFull().forEach(this::permit);
    if (last) {
      permit(policy.afterShutdown());
    }
  }
}
