package dev.bobbin.spring;

import dev.bobbin.ThreadPool;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.IntSupplier;
import java.util.function.LongConsumer;
import java.util.function.ToIntFunction;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.task.TaskDecorator;

/** What the executor and the scheduler share: a pool's decoration, and its life as a bean. */
final class PoolBean {
  private static final Log LOG = LogFactory.getLog(PoolBean.class);

  // Set while the bean is made.
  private String name;
  private @Nullable ConfigurableApplicationContext context;
  private ApplicationPools application = new ApplicationPools(/* carriesMdc= */ false);
  private IntSupplier phase = () -> 0;
  private boolean waitsForTasks;
  private long awaitMillis;

  private volatile @Nullable ThreadPool pool;
  private volatile @Nullable TaskDecorator decorator;
  private volatile @Nullable StopWait stopping;

  PoolBean(String name) {
    this.name = name;
  }

  String name() {
    return name;
  }

  void setName(String beanName) {
    name = beanName;
  }

  void setContext(ApplicationContext owner) {
    if (owner instanceof ConfigurableApplicationContext configurable) {
      context = configurable;
    }
    // Not those of a parent context, which do not stop when this one does.
    if (owner.containsLocalBean(ApplicationPools.BEAN_NAME)) {
      application = owner.getBean(ApplicationPools.BEAN_NAME, ApplicationPools.class);
    }
  }

  void adopt(ThreadPool made, IntSupplier lifecyclePhase) {
    phase = lifecyclePhase;
    pool = made;
    application.add(this);
  }

  // The pool

  boolean isInitialized() {
    return pool != null;
  }

  ThreadPool pool() {
    ThreadPool made = pool;
    if (made == null) {
      throw new IllegalStateException("\"" + name + "\" has no pool yet: call initialize()");
    }
    return made;
  }

  void ifInitialized(Consumer<ThreadPool> change) {
    if (isInitialized()) {
      change.accept(pool());
    }
  }

  int read(ToIntFunction<ThreadPool> figure, int untilInitialized) {
    return isInitialized() ? figure.applyAsInt(pool()) : untilInitialized;
  }

  // Decoration

  void setDecorator(@Nullable TaskDecorator chosen) {
    decorator = chosen;
  }

  boolean carriesMdc() {
    return application.carriesMdc();
  }

  boolean decorates() {
    return decorator != null || carriesMdc();
  }

  Runnable decorate(Runnable task) {
    TaskDecorator chosen = decorator;
    Runnable decorated = chosen == null ? task : chosen.decorate(task);
    return carriesMdc() ? new MdcTask(decorated) : decorated;
  }

  // Stopping

  boolean waitsForTasks() {
    return waitsForTasks;
  }

  void setWaitsForTasks(boolean waits) {
    waitsForTasks = waits;
  }

  void setAwaitMillis(long millis) {
    awaitMillis = millis;
  }

  /** How long a closing context waits for this pool, unless its phase times out first. */
  Duration patience() {
    return Duration.ofMillis(waitsForTasks && awaitMillis > 0 ? awaitMillis : Long.MAX_VALUE);
  }

  int phase() {
    return phase.getAsInt();
  }

  boolean isClosing() {
    return context != null && context.isClosed();
  }

  /** Also due as soon as the context starts to close, since its listeners may wait for a task. */
  void resume() {
    ifInitialized(ThreadPool::resume);
  }

  /** A paused pool counts as running once its context closes, so that its queue is finished. */
  boolean isRunning() {
    return isInitialized() && !pool().isTerminated() && (isClosing() || !pool().isPaused());
  }

  /** Finishes all work if the context is closing, and else pauses. It does not block. */
  void stop(Runnable callback) {
    if (!isInitialized()) {
      callback.run();
    } else if (isClosing()) {
      resume();
      stopping = StopWait.untilAllIdle(name, application.beansInPhase(phase()), callback);
    } else {
      pool().pause();
      StopWait.untilPaused(name, pool(), callback);
    }
  }

  /** Runs Spring's own shutdown, with the milliseconds that it may still wait. */
  void shutDown(LongConsumer springShutdown) {
    if (!isInitialized()) {
      return;
    }
    StopWait earlier = stopping;
    long spentMillis = earlier == null ? 0 : earlier.end().toMillis();
    if (waitsForTasks) {
      springShutdown.accept(Math.max(0, awaitMillis - spentMillis));
      reportUnfinished("still has tasks");
    } else {
      reportUnfinished("cancels its unfinished tasks");
      springShutdown.accept(awaitMillis);
    }
    application.remove(this);
  }

  private void reportUnfinished(String fate) {
    if (pool().getActiveCount() > 0) {
      LOG.warn("\"%s\" %s at shutdown: %s".formatted(name, fate, pool().diagnose()));
    }
  }
}
