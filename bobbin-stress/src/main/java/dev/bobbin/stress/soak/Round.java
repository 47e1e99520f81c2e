package dev.bobbin.stress.soak;

import dev.bobbin.Scheduler;
import dev.bobbin.ThreadPool;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** Sends waves of one mix through one pool, and audits each wave before the next. */
final class Round {
  private static final int MOST_WAVES = 500;
  private static final long ALLOWED_NANOS = TimeUnit.MILLISECONDS.toNanos(30);

  /** Lets a fast flood go on, while rounds whose tasks are costly make way for the next. */
  private static final long EXTRA_NANOS_PER_TASK = 200;

  /** Longer than an idle worker spins, so that a wave can find it at any step towards sleep. */
  private static final int LONGEST_LULL_NANOS = 40_000;

  /** Holds a meeting's tasks beside those of the last wave that are still ending. */
  private static final int ROOMY = 64;

  private final Subject subject;
  private final ThreadPool pool;
  private final Watchdog watchdog;
  private final ExecutorService cast;
  private final Dice dice;
  private final Mix mix;

  /** The {@code cast} lends the threads that submit and meddle beside the calling one. */
  Round(Subject subject, ExecutorService cast, Dice dice) {
    this.subject = subject;
    this.pool = subject.pool;
    this.watchdog = subject.watchdog;
    this.cast = cast;
    this.dice = dice;
    this.mix = Mix.draw(subject.recipe, dice);
    choosePolicy();
  }

  void sendWaves() throws InterruptedException, ExecutionException {
    long deadline = System.nanoTime() + ALLOWED_NANOS;
    int waves = dice.scaleUpTo(MOST_WAVES) - 1;
    for (; waves > 0 && deadline - System.nanoTime() > 0; waves--) {
      long before = subject.books.total();
      dice.dawdle(dice.scaleUpTo(LONGEST_LULL_NANOS));
      if (dice.oneIn(16)) {
        holdMeeting();
      } else if (subject.recipe.extras().controls() && dice.oneIn(8)) {
        runErrand();
      } else {
        sendWave();
      }
      deadline += EXTRA_NANOS_PER_TASK * (subject.books.total() - before);
    }
    subject.auditAtRest();
  }

  /** Shuts the pool down in the middle of a wave. */
  void endPool() throws InterruptedException, ExecutionException {
    Wave wave = new Wave(subject, true);
    Ending ending = new Ending(wave, dice);
    List<Burst> bursts = drawBursts(wave);
    List<Future<?>> parts = start(bursts, wave, bursts);
    int percent = dice.between(0, 100);
    watchdog.await(() -> bursts.getFirst().hasReached(percent), () -> "a submitter to get on");
    List<Runnable> handedBack = ending.shutDown();
    join(parts);
    watchdog.expect(() -> "the pool to terminate");
    pool.awaitTermination(Long.MAX_VALUE, TimeUnit.DAYS);
    handedBack.forEach(task -> Probe.reclaim(task, Fate.HANDED_BACK));
    audit(bursts);
    subject.auditTerminated();
  }

  private void sendWave() throws InterruptedException, ExecutionException {
    Wave wave = new Wave(subject, false);
    List<Burst> bursts = drawBursts(wave);
    List<Future<?>> parts = start(bursts.subList(1, bursts.size()), wave, bursts);
    watchdog.expect(() -> "a submission to return");
    bursts.getFirst().run();
    join(parts);
    // A scheduler is idle while its timers are not yet due.
    if (subject.recipe.extras().controls() && !(pool instanceof Scheduler) && dice.oneIn(2)) {
      watchdog.expect(() -> "awaitIdle to return");
      watchdog.checkEqual("awaitIdle", pool.awaitIdle(Duration.ofDays(1)), true);
      bursts.forEach(Burst::checkAllOver);
    }
    audit(bursts);
  }

  private void runErrand() throws InterruptedException {
    pool.setRejectedExecutionHandler(Policy.BLOCK.handler());
    Errands errands = new Errands(new Wave(subject, false), dice);
    if (subject.recipe.extras().helps() && dice.oneIn(2)) {
      errands.nest();
    } else {
      errands.map();
    }
    choosePolicy();
  }

  /** Catches a task that waits beside an idle thread for no longer than another task runs. */
  private void holdMeeting() throws InterruptedException {
    pool.setRejectedExecutionHandler(Policy.BLOCK.handler());
    Wave wave = new Wave(subject, false);
    int threads = subject.promisedThreads();
    wave.inviteToMeeting(threads);
    List<Probe> tasks =
        Stream.<Probe>generate(() -> new ExecutedProbe(wave, Probe.Act.MEET_THE_OTHERS))
            .limit(threads)
            .toList();
    watchdog.expect(() -> "room for " + threads + " tasks that meet");
    // A worker that found the pool full would run its child, and so never get to the meeting.
    boolean hasRoom = pool.getQueueCapacity() >= ROOMY && wave.overload.maxQueueWait() == null;
    if (subject.recipe.extras().steals() && hasRoom && dice.oneIn(2)) {
      tasks = List.of(tasks.getFirst().withChildren(tasks.subList(1, threads)));
    } else if (wave.overload.groups() != null) {
      // No group may wait for another's task to end.
      tasks.forEach(task -> task.inGroup(dice.oneIn(4) ? null : new Tenant(1)));
    }
    tasks.forEach(Probe::submit);
    for (Probe task : tasks) {
      task.audit(false);
    }
    choosePolicy();
  }

  private void choosePolicy() {
    pool.setRejectedExecutionHandler(subject.recipe.drawPolicy(dice).handler());
  }

  private List<Burst> drawBursts(Wave wave) {
    return Stream.generate(() -> new Burst(wave, mix, dice.split()))
        .limit(mix.submitters())
        .toList();
  }

  private List<Future<?>> start(List<Burst> delegated, Wave wave, List<Burst> all) {
    List<Future<?>> parts = new ArrayList<>();
    delegated.forEach(burst -> parts.add(cast.submit(burst)));
    for (int i = 0; i < mix.meddlers(); i++) {
      parts.add(cast.submit(new Meddler(wave, all, dice.split())));
    }
    return parts;
  }

  private void join(List<Future<?>> parts) throws InterruptedException, ExecutionException {
    watchdog.expect(() -> "the submitters and meddlers to return");
    for (Future<?> part : parts) {
      part.get();
    }
  }

  private void audit(List<Burst> bursts) throws InterruptedException {
    for (Burst burst : bursts) {
      burst.audit();
    }
    watchdog.noteProgress();
  }
}
