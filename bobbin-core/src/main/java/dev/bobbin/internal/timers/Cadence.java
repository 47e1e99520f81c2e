package dev.bobbin.internal.timers;

/** Says when the runs of one {@link RepeatingTask} are due. Its calls come one after another. */
public interface Cadence {
  /** Aims the timer at a first run that has no start of its own. Returns false if there is none. */
  boolean aimFirst(TaskTimer timer);

  /** Call this when the first attempt of a run starts. */
  void runStarts(TaskTimer timer);

  /** Aims the timer at the run after one that has ended. Returns false if there is none. */
  boolean aimNext(TaskTimer timer);

  /** Whether the timer is aimed at a time that a calendar gave. */
  default boolean isAimedByCalendar() {
    return false;
  }

  /**
   * Aims the timer at an earlier time, if one has not run, after the wall clock was set back.
   * Returns true.
   */
  default boolean aimAgain(TaskTimer timer) {
    return true;
  }

  /** A fixed rate or a fixed delay, on monotonic time. */
  final class Fixed implements Cadence {
    private final long period;
    private final RepeatPolicy policy;

    /** Volatile, as a timeout may end a run on another thread. */
    private volatile long covered;

    public Fixed(long period, RepeatPolicy policy) {
      this.period = period;
      this.policy = policy;
    }

    @Override
    public boolean aimFirst(TaskTimer timer) {
      timer.aimAt(Timers.plus(timer.timers().now(), period));
      return true;
    }

    @Override
    public void runStarts(TaskTimer timer) {
      covered = policy.covered(timer.deadline(), period, timer.timers().clock);
    }

    @Override
    public boolean aimNext(TaskTimer timer) {
      // A run that timed out unstarted has covered only its own deadline.
      timer.aimAt(policy.next(Math.max(covered, timer.deadline()), period, timer.timers().clock));
      return true;
    }
  }
}
