package dev.bobbin.agents;

import static dev.bobbin.agents.UnderAgent.check;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.bobbin.Overflow;
import dev.bobbin.Pools;
import dev.bobbin.Priority;
import dev.bobbin.Retry;
import dev.bobbin.Scheduler;
import dev.bobbin.Task;
import dev.bobbin.TaskContext;
import dev.bobbin.ThreadPool;
import dev.bobbin.spring.BobbinTaskExecutor;
import dev.bobbin.spring.BobbinTaskScheduler;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.scheduling.annotation.EnableScheduling;

/** Users submit in turn to one thread, by every way in, and each task must see its own user. */
record WaysIn(Ambient ambient) {
  private static final Duration MOMENT = Duration.ofMillis(2);

  /** Has the probe run, somehow. */
  private interface Way {
    void submit(Runnable probe) throws Exception;
  }

  /** Agents treat a lambda and a named class differently. */
  private record Named(Runnable body) implements Runnable {
    @Override
    public void run() {
      body.run();
    }
  }

  @EnableAutoConfiguration
  @EnableAsync
  @EnableScheduling
  static class Application {
    @Bean
    Service service() {
      return new Service();
    }
  }

  static class Service {
    @Async
    public void call(Runnable probe) {
      probe.run();
    }
  }

  void checkAll() {
    checkExecutor("the JDK's pool", Executors.newFixedThreadPool(1));
    checkPool("a user's queue", new ThreadPool(1, 1, 1, SECONDS, new LinkedBlockingQueue<>()));
    checkPool("a subclass", new ThreadPool(1, 1, 1, SECONDS, new LinkedBlockingQueue<>()) {});
    checkOptions("Bobbin's queue", Pools.fixed("fixed", 1));
    checkOptions(
        "a pool with everything on",
        ThreadPool.builder("all")
            .threads(1)
            .context(TaskContext.of(new ThreadLocal<>()))
            .onFailure(failure -> {})
            .helpWhileWaiting()
            .whenFull(Overflow.block())
            .build());
    checkTimers(new Scheduler(1));
    checkEndings(Pools.fixed("endings", 1));
    check("Spring", this::checkSpring);
  }

  private void checkExecutor(String on, ExecutorService pool) {
    way("execute a lambda on " + on, pool::execute);
    way("execute a class on " + on, probe -> pool.execute(new Named(probe)));
    way("execute a future on " + on, probe -> pool.execute(new FutureTask<>(probe, null)));
    way("submit on " + on, pool::submit);
    way("submit a callable on " + on, probe -> pool.submit(Executors.callable(probe)));
    way("invokeAll on " + on, probe -> pool.invokeAll(List.of(Executors.callable(probe))));
    way("invokeAny on " + on, probe -> pool.invokeAny(List.of(Executors.callable(probe))));
    way("runAsync on " + on, probe -> CompletableFuture.runAsync(probe, pool));
    way("a service on " + on, probe -> new ExecutorCompletionService<>(pool).submit(probe, 1));
    way("a child on " + on, probe -> pool.execute(() -> pool.execute(probe)));
  }

  private void checkPool(String on, ThreadPool pool) {
    checkExecutor(on, pool);
    way("task on " + on, probe -> pool.task(probe).submit());
    way(
        "map on " + on,
        probe ->
            pool.map(List.of(probe), item -> Executors.callable(item).call())
                .forEach(result -> {}));
  }

  private void checkOptions(String on, ThreadPool pool) {
    checkPool(on, pool);
    way("getQueue on " + on, pool.getQueue()::add);
    way("a key on " + on, probe -> pool.task(probe).key(1).execute());
    way("a priority on " + on, probe -> pool.task(probe).priority(Priority.LOW).submit());
    way("a timeout on " + on, probe -> pool.task(probe).runTimeout(Duration.ofHours(1)).submit());
    for (Duration delay : List.of(Duration.ZERO, MOMENT)) {
      Retry retry = Retry.attempts(3).backOff(delay, delay);
      way("a third attempt on " + on, probe -> pool.task(onThirdCall(probe)).retry(retry).submit());
    }
  }

  private void checkTimers(Scheduler timers) {
    checkOptions("a scheduler", timers);
    way("schedule", probe -> timers.schedule(probe, MOMENT));
    way("schedule a callable", probe -> timers.schedule(Executors.callable(probe), MOMENT));
    way(
        "a third periodic run",
        probe -> {
          AtomicInteger runs = new AtomicInteger();
          Runnable third =
              () -> {
                if (runs.incrementAndGet() == 3) {
                  probe.run();
                }
              };
          timers.scheduleAtFixedRate(third, 1, 1, MILLISECONDS);
        });
  }

  private void checkEndings(ThreadPool pool) {
    way(
        "a callback",
        probe -> {
          CountDownLatch attached = new CountDownLatch(1);
          pool.task(() -> attached.await(1, SECONDS))
              .submit()
              .onComplete((result, failure) -> pool.execute(probe));
          attached.countDown();
        });
    way(
        "a stage of a task that times out",
        probe -> {
          Task<?> task =
              pool.task(() -> new CountDownLatch(1).await(1, SECONDS))
                  .timeout(MOMENT.multipliedBy(10))
                  .submit();
          task.toCompletableFuture().whenComplete((result, failure) -> probe.run());
        });
  }

  private void checkSpring() {
    try (ConfigurableApplicationContext app =
        new SpringApplicationBuilder(Application.class)
            .properties("spring.task.execution.pool.core-size=1", "spring.main.banner-mode=off")
            .run()) {
      BobbinTaskExecutor executor = app.getBean(BobbinTaskExecutor.class);
      BobbinTaskScheduler scheduler = app.getBean(BobbinTaskScheduler.class);
      way("@Async", app.getBean(Service.class)::call);
      way("Spring's executor", executor::execute);
      way("Spring's submitCompletable", executor::submitCompletable);
      way("Spring's scheduler", probe -> scheduler.schedule(probe, Instant.now().plus(MOMENT)));
      executor.setTaskDecorator(Named::new);
      way("Spring's executor with a decorator", executor::submit);
    }
  }

  private static Callable<Void> onThirdCall(Runnable probe) {
    AtomicInteger calls = new AtomicInteger();
    return () -> {
      if (calls.incrementAndGet() < 3) {
        throw new IOException("planned");
      }
      probe.run();
      return null;
    };
  }

  private void way(String name, Way way) {
    check(
        name,
        () -> {
          BlockingQueue<Long> probed = new LinkedBlockingQueue<>();
          List<Long> users = List.of(1L, 2L, 0L, 3L);
          List<Long> seen = new ArrayList<>();
          for (long user : users) {
            seen.add(
                ambient.as(
                    user,
                    () -> {
                      way.submit(() -> probed.add(ambient.user()));
                      return probed.poll(30, SECONDS);
                    }));
          }
          assertThat(seen).isEqualTo(users);
        });
  }
}
