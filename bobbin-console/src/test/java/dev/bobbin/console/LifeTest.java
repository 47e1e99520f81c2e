package dev.bobbin.console;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.bobbin.PoolMonitor;
import dev.bobbin.ThreadPool;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ref.WeakReference;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.Test;

class LifeTest extends Fixture {
  private final Set<PoolMonitor> added = ConcurrentHashMap.newKeySet();

  @Test
  void closingRemovesItsMonitorsEndsItsThreadsAndLeavesThePoolRunning() throws Exception {
    ThreadPool pool = closing(poolThatTellsOfMonitors());
    Set<Thread> before = Thread.getAllStackTraces().keySet();
    PoolConsole console = using(PoolConsole.serve(pool, pool));
    connect("GET /stalled");
    assertThat(get("pools").json()).hasSize(1);
    assertThat(added).hasSize(1);
    assertThat(pool.getMonitor()).isSameAs(PoolMonitor.NONE);
    Set<Thread> started = new HashSet<>(Thread.getAllStackTraces().keySet());
    started.removeAll(before);

    console.close();

    assertThat(added).isEmpty();
    assertThat(started).isNotEmpty();
    await().untilAsserted(() -> assertThat(started).noneMatch(Thread::isAlive));
    assertThat(pool.submit(() -> "done").get()).isEqualTo("done");
  }

  @Test
  void terminatedPoolCanBeCollectedWhileTheConsoleIsOpen() throws IOException {
    WeakReference<ThreadPool> pool = serveOnePoolAndEndIt();

    await().until(() -> get("pools").json().isEmpty());
    await()
        .until(() -> {
          System.gc();
          return pool.get() == null;
        });
  }

  @Test
  void portThatIsTakenIsNamedAndLeavesNoMonitor() throws IOException {
    ThreadPool pool = closing(poolThatTellsOfMonitors());
    int port = closing(new ServerSocket(0, 0, InetAddress.getByName("127.0.0.1"))).getLocalPort();

    assertThatThrownBy(() -> PoolConsole.serve(port, pool))
        .isInstanceOf(UncheckedIOException.class)
        .hasMessageContaining("cannot listen on 127.0.0.1:" + port);
    assertThat(added).isEmpty();
  }

  @Test
  void noPoolIsRefused() {
    assertThatIllegalArgumentException()
        .isThrownBy(PoolConsole::serve)
        .withMessageContaining("at least one pool");
  }

  private WeakReference<ThreadPool> serveOnePoolAndEndIt() throws IOException {
    try (ThreadPool pool = ThreadPool.builder("brief").prestart().build()) {
      using(PoolConsole.serve(pool));
      assertThat(get("pools/1").body()).contains("brief");
      return new WeakReference<>(pool);
    }
  }

  private ThreadPool poolThatTellsOfMonitors() {
    return new ThreadPool(1, 1, 0, SECONDS, new LinkedBlockingQueue<>()) {
      @Override
      public void addMonitor(PoolMonitor monitor) {
        added.add(monitor);
      }

      @Override
      public void removeMonitor(PoolMonitor monitor) {
        added.remove(monitor);
      }
    };
  }
}
