package dev.bobbin.stress.soak;

import dev.bobbin.TaskContext;
import dev.bobbin.ThreadPoolBuilder;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeoutException;

/**
 * What a pool is asked for beyond plain tasks.
 *
 * @param controls whether it gets keys, priorities, timeouts, retries, pauses and maps
 */
record Extras(
    boolean controls, boolean carriesContext, boolean helps, boolean steals, Overload overload) {
  static final Extras NONE = new Extras(false, false, false, false, Overload.NONE);

  static Extras draw(Dice dice) {
    return new Extras(true, dice.oneIn(2), dice.oneIn(2), false, Overload.NONE);
  }

  Extras withStealing() {
    return new Extras(controls, carriesContext, helps, true, overload);
  }

  Extras with(Overload settings) {
    return new Extras(controls, carriesContext, helps, steals, settings);
  }

  void addTo(ThreadPoolBuilder builder, Watchdog watchdog) {
    if (controls) {
      builder.onFailure(failure -> {
        // The audit reads these from the task's future.
        if (!(failure instanceof TimeoutException
            || failure instanceof Setback
            || failure instanceof RejectedExecutionException)) {
          watchdog.caught(failure);
        }
      });
    }
    if (carriesContext) {
      builder.context(TaskContext.of(ControlledProbe.SUBMITTED));
    }
    if (helps) {
      builder.helpWhileWaiting();
    }
    if (steals) {
      builder.workStealing();
    }
    overload.addTo(builder);
  }
}
