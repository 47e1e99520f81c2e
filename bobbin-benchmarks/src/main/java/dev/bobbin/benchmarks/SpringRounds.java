package dev.bobbin.benchmarks;

import dev.bobbin.spring.BobbinAutoConfiguration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.springframework.boot.autoconfigure.task.TaskExecutionAutoConfiguration;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.core.env.AbstractEnvironment;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.MapPropertySource;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;

/** The rounds that run in a Spring application, with the starter or without it. */
record SpringRounds(Contender contender, int threads, int batch) {
  /** Calls an {@code @Async} method through its proxy, then reads each future. */
  Round async(Supplier<Integer> body) {
    AnnotationConfigApplicationContext context = new AnnotationConfigApplicationContext();
    context.setEnvironment(settings());
    // By name, as one jar cannot hold the lists of auto-configurations that several jars bring.
    context.register(Service.class, TaskExecutionAutoConfiguration.class);
    if (contender == Contender.BOBBIN) {
      context.register(BobbinAutoConfiguration.class);
    }
    context.refresh();
    Service service = context.getBean(Service.class);
    return Round.ofFutures(batch, i -> service.call(body), context);
  }

  /** Leaves out system properties: the starter would take {@code bobbin.root} for a misspelling. */
  private ConfigurableEnvironment settings() {
    ConfigurableEnvironment environment = new AbstractEnvironment() {};
    Map<String, Object> values = Map.of("spring.task.execution.pool.core-size", threads);
    environment.getPropertySources().addFirst(new MapPropertySource("bench", values));
    return environment;
  }

  /** The application's one bean. */
  @EnableAsync
  static class Service {
    @Async
    public CompletableFuture<Integer> call(Supplier<Integer> body) {
      return CompletableFuture.completedFuture(body.get());
    }
  }
}
