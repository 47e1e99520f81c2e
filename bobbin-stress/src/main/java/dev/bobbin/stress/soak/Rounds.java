package dev.bobbin.stress.soak;

import dev.bobbin.ThreadPool;
import dev.bobbin.stress.soak.Recipe.Kind;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/**
 * The soak proper. Most rounds make a pool and end it. The rest go to veterans, which live through
 * the whole run, so that a leak inside a pool adds up.
 */
final class Rounds implements Watchdog.Scenario {
  private static final List<Kind> VETERAN_KINDS =
      List.of(Kind.OWN_QUEUE, Kind.USER_QUEUE, Kind.SCHEDULER);

  private static final List<Kind> KINDS =
      List.of(
          Kind.OWN_QUEUE,
          Kind.OWN_QUEUE,
          Kind.OWN_QUEUE,
          Kind.USER_QUEUE,
          Kind.SCHEDULER,
          Kind.SCHEDULER_FROM_CONSTRUCTOR);

  /** The soak stops when it reaches either. */
  record Goal(Duration time, long tasks) {}

  private final Watchdog watchdog;
  private final PrintWriter out;
  private final Goal goal;
  private final long firstSeed;
  private final List<Subject> veterans = new ArrayList<>();
  private final Books ofEndedPools = new Books();
  private long rounds;

  Rounds(Watchdog watchdog, PrintWriter out, Goal goal, long firstSeed) {
    this.watchdog = watchdog;
    this.out = out;
    this.goal = goal;
    this.firstSeed = firstSeed;
  }

  @Override
  public void play() throws InterruptedException, ExecutionException {
    out.printf("Seed %d%n", firstSeed);
    Dice dice = new Dice(firstSeed);
    VETERAN_KINDS.forEach(kind -> addVeteran(Recipe.draw(kind, false, false, dice), dice));
    addVeteran(Recipe.draw(Kind.OWN_QUEUE, true, false, dice), dice);
    addVeteran(Recipe.draw(Kind.OWN_QUEUE, dice.oneIn(2), true, dice), dice);
    addVeteran(Recipe.draw(Kind.OWN_QUEUE, true, dice.oneIn(2), dice).withOverload(dice), dice);
    // The JDK's pool, so that the audit does not depend on what it audits.
    ExecutorService cast =
        Executors.newFixedThreadPool(
            Mix.MOST_SUBMITTERS + Mix.MOST_MEDDLERS, watchdog.threads.factoryFor("submitter"));
    try {
      Progress progress = new Progress(watchdog, out);
      while (audited() < goal.tasks() && progress.elapsed().compareTo(goal.time()) < 0) {
        playRound(cast);
        if (progress.isDue()) {
          report(progress);
        }
      }
      report(progress);
      for (Subject veteran : veterans) {
        end(veteran, begin(veteran, cast, dice));
      }
    } finally {
      cast.shutdown();
    }
    awaitAlarmsOf("veteran");
    summarise();
  }

  private void playRound(ExecutorService cast) throws InterruptedException, ExecutionException {
    Dice dice = new Dice(firstSeed + rounds);
    if (dice.oneIn(12)) {
      begin(dice.pick(veterans), cast, dice).sendWaves();
    } else {
      Subject subject = make(drawRecipe(dice), "round" + rounds, dice);
      Round round = begin(subject, cast, dice);
      // A pool ends only once, so most go straight to that race.
      if (dice.oneIn(4)) {
        round.sendWaves();
      }
      end(subject, round);
    }
    watchdog.threads.forgetEnded();
    rounds++;
  }

  private static Recipe drawRecipe(Dice dice) {
    boolean overloaded = dice.oneIn(4);
    boolean withExtras = overloaded ? !dice.oneIn(4) : dice.oneIn(6);
    Recipe recipe = Recipe.draw(dice.pick(KINDS), withExtras, dice.oneIn(3), dice);
    return overloaded ? recipe.withOverload(dice) : recipe;
  }

  private void addVeteran(Recipe recipe, Dice dice) {
    veterans.add(make(recipe, "veteran" + veterans.size(), dice));
  }

  private Subject make(Recipe recipe, String name, Dice dice) {
    ThreadPool pool = recipe.make(name, watchdog, dice);
    return new Subject(recipe, pool, watchdog);
  }

  private Round begin(Subject subject, ExecutorService cast, Dice dice) {
    watchdog.watch(
        "Round %d of --seed %d. To start with it: --seed %d"
            .formatted(rounds, firstSeed, firstSeed + rounds),
        subject::toString);
    return new Round(subject, cast, dice);
  }

  private void end(Subject subject, Round round) throws InterruptedException, ExecutionException {
    round.endPool();
    ofEndedPools.add(subject.books);
  }

  private long audited() {
    return ofEndedPools.total() + veterans.stream().mapToLong(each -> each.books.total()).sum();
  }

  private void awaitAlarmsOf(String pools) {
    watchdog.await(
        () -> watchdog.threads.alarmsOf(pools).isEmpty(),
        () -> "the end of the threads " + watchdog.threads.alarmsOf(pools));
  }

  private void report(Progress progress) {
    // They would keep their ended pools alive.
    awaitAlarmsOf("round");
    progress.report(audited(), "%,9d rounds".formatted(rounds));
  }

  private void summarise() {
    watchdog.noteProgress();
    long total = ofEndedPools.total();
    out.printf("%n");
    for (Fate fate : Fate.values()) {
      long count = ofEndedPools.count(fate);
      out.printf("%-14s %,15d %7.3f%%%n", fate, count, 100.0 * count / total);
    }
    out.printf("Passed: %,d tasks in %,d rounds, each with exactly one fate.%n", total, rounds);
  }
}
