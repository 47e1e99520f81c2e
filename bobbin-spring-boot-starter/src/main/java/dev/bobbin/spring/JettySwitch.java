package dev.bobbin.spring;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.bobbin.ThreadPool;
import java.time.Duration;
import org.eclipse.jetty.util.component.LifeCycle;
import org.eclipse.jetty.util.thread.ExecutorThreadPool;
import org.eclipse.jetty.util.thread.QueuedThreadPool;
import org.eclipse.jetty.util.thread.ReservedThreadExecutor;
import org.springframework.beans.BeanWrapper;
import org.springframework.beans.BeanWrapperImpl;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.web.server.WebServerFactory;
import org.springframework.boot.web.server.WebServerFactoryCustomizer;
import org.springframework.core.env.Environment;

/**
 * Replaces Jetty's pool with a Bobbin pool of the same sizes. Boot's factory is reached by a
 * property's name, since its package differs between Boot 3 and 4.
 */
final class JettySwitch implements WebServerFactoryCustomizer<WebServerFactory> {
  private static final String POOL = "threadPool";

  private final ApplicationPools pools;
  private final Environment environment;

  JettySwitch(ApplicationPools pools, Environment environment) {
    this.pools = pools;
    this.environment = environment;
  }

  @Override
  public void customize(WebServerFactory factory) {
    BeanWrapper properties = new BeanWrapperImpl(factory);
    // Any other pool is on virtual threads, or is the application's own.
    if (properties.isReadableProperty(POOL)
        && properties.getPropertyValue(POOL) instanceof QueuedThreadPool stock
        && stock.getClass() == QueuedThreadPool.class
        && stock.getVirtualThreadsExecutor() == null) {
      properties.setPropertyValue(POOL, inPlaceOf(stock));
    }
  }

  private ExecutorThreadPool inPlaceOf(QueuedThreadPool stock) {
    int capacity =
        Binder.get(environment)
            .bind("server.jetty.threads.max-queue-capacity", Integer.class)
            .orElseGet(() -> Integer.MAX_VALUE);
    ThreadPool pool =
        ThreadPool.builder(ApplicationPools.JETTY)
            .threads(stock.getMinThreads(), stock.getMaxThreads())
            .queueCapacity(capacity)
            .build();
    // To Jetty, an idle timeout that is not positive means never.
    pool.setKeepAliveTime(
        stock.getIdleTimeout() > 0 ? stock.getIdleTimeout() : Long.MAX_VALUE, MILLISECONDS);

    ExecutorThreadPool adapter = new ExecutorThreadPool(pool, stock.getReservedThreads());
    adapter.setMinThreads(stock.getMinThreads());
    adapter.setName(stock.getName());
    // The adapter only shuts its pool down. Jetty's own interrupts halfway through its timeout.
    Duration grace = Duration.ofMillis(Math.max(0, stock.getStopTimeout() / 2));
    adapter.addEventListener(
        new LifeCycle.Listener() {
          @Override
          public void lifeCycleStopped(LifeCycle stopped) {
            ServerPool.stop(pool, grace);
          }
        });
    pools.addServer(
        ApplicationPools.JETTY,
        new ServerPool(
            pool, () -> busyThreads(pool, adapter), adapter.getThreadPoolBudget()::check));
    return adapter;
  }

  /** Leaves out the threads that Jetty holds in reserve, as its own pool does. */
  private static int busyThreads(ThreadPool pool, ExecutorThreadPool adapter) {
    ReservedThreadExecutor reserve = adapter.getBean(ReservedThreadExecutor.class);
    return Math.max(0, pool.getActiveCount() - (reserve == null ? 0 : reserve.getAvailable()));
  }
}
