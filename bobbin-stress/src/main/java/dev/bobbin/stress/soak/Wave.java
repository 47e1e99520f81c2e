package dev.bobbin.stress.soak;

import dev.bobbin.ThreadPool;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Phaser;

/**
 * The tasks between two pauses. Nothing is submitted or changed in a pause until all of them have a
 * fate, so nothing can rescue one that is stranded.
 */
final class Wave {
  final Subject subject;
  final ThreadPool pool;
  final Watchdog watchdog;

  final List<Key> keys = List.of(new Key(), new Key(), new Key());

  /** Whether the pool is shut down during this wave. */
  final boolean last;

  /** Written under this object's monitor, and read once the writers have been joined. */
  private final Set<Fate> permitted =
      EnumSet.of(Fate.RAN, Fate.CANCELLED, Fate.REMOVED, Fate.HANDED_BACK);

  private final Phaser meeting = new Phaser();

  Wave(Subject subject, boolean last) {
    this.subject = subject;
    this.pool = subject.pool;
    this.watchdog = subject.watchdog;
    this.last = last;
    permit(Policy.of(pool));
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
