package dev.bobbin.servers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.bobbin.Growth;
import dev.bobbin.PoolMonitor;
import dev.bobbin.ThreadPool;
import dev.bobbin.ThreadPoolBuilder;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.server.handler.GracefulHandler;
import org.eclipse.jetty.util.Callback;
import org.eclipse.jetty.util.component.LifeCycle;
import org.eclipse.jetty.util.thread.ExecutorThreadPool;
import org.junit.jupiter.api.Test;

class JettyTest extends HttpFixture {
  /** An acceptor and a selector. */
  private static final int JETTYS_OWN = 2;

  private final GracefulHandler graceful = new GracefulHandler(new WorkHandler());
  private ExecutorThreadPool threads;
  private Server server;
  private ServerConnector connector;

  @Test
  void requestsPastTheMaximumWaitAndAreAllAnswered() throws Exception {
    start(unbounded(JETTYS_OWN + 4));
    List<Future<String>> answers = startEach(20, this::request);
    until(() -> begun.size() >= 3 && pool.getQueueSize() >= 16);
    assertThat(threads.isLowOnThreads()).isTrue();

    openGate();

    assertEachAnswered(answers);
    assertThat(get(request("later"))).isEqualTo("later");
    until(() -> !threads.isLowOnThreads());
    assertThat(pool.getLargestPoolSize()).isEqualTo(JETTYS_OWN + 4);
  }

  @Test
  void acceptorAndSelectorAreTasksThatDoNotEnd() throws Exception {
    start(unbounded(8));
    until(() -> pool.getActiveCount() == JETTYS_OWN);
    assertThat(pool.awaitIdle(Duration.ZERO)).isFalse();
    assertThat(pool.getCompletedTaskCount()).isZero();
  }

  @Test
  void queueFirstGrowthLeavesRequestsBehindTheTasksThatDoNotEnd() throws Exception {
    start(unbounded(8).threads(JETTYS_OWN, 8).queueCapacity(100).growth(Growth.QUEUE_FIRST));
    openGate();
    Future<String> answer = request("stuck");
    awaitLoad(0, 1);
    assertThat(pool.getPoolSize()).isEqualTo(JETTYS_OWN);

    pool.resize(8, 8);

    assertThat(get(answer)).isEqualTo("stuck");
  }

  @Test
  void reservedThreadsComeFromThePool() throws Exception {
    start(unbounded(8));
    openGate();
    until(() -> threads.tryExecute(() -> work("reserved")));
    until(() -> begun.contains("reserved"));
  }

  @Test
  void jettyRefusesToStartOnAPoolWithNoThreadLeftForRequests() {
    assertThatIllegalStateException()
        .isThrownBy(() -> start(unbounded(JETTYS_OWN + 1)))
        .withMessageContaining("Insufficient configured threads");
  }

  @Test
  void jettyFindsTheManualsQueueUnbounded() throws Exception {
    pool = unbounded(8).build();
    assertThat(pool.getQueue().remainingCapacity()).isEqualTo(Integer.MAX_VALUE);
  }

  @Test
  void thePoolIsResizedDirectlyAndNotThroughJetty() throws Exception {
    start(unbounded(8));
    assertThatIllegalArgumentException().isThrownBy(() -> threads.setMaxThreads(16));
    pool.resize(1, 16);
    assertThat(threads.getMaxThreads()).isEqualTo(16);
  }

  @Test
  void refusedClientFindsItsConnectionClosedAndTheServerRecovers() throws Exception {
    prepare(unbounded(JETTYS_OWN + 2));
    // With a reserved thread, it is a matter of timing which request is the first to be refused.
    threads.setReservedThreads(0);
    launch();
    Socket early = connect();
    List<Future<String>> answers = startEach(2, this::request);
    until(() -> begun.size() == 2 && connector.getConnectedEndPoints().size() == 3);
    until(() -> pool.getQueueSize() == 0);
    pool.setQueueCapacity(0);

    assertThat(get(request(early, "on-an-open-connection"))).isEqualTo(CLOSED);
    assertThat(get(request("on-a-new-connection"))).isEqualTo(CLOSED);

    openGate();
    assertEachAnswered(answers);
    pool.setQueueCapacity(100);
    assertThat(get(request("later"))).isEqualTo("later");
  }

  @Test
  void gracefulStopFinishesRunningRequestsAndEndsThePool() throws Exception {
    start(unbounded(16));
    List<Future<String>> answers = startEach(3, this::request);
    awaitLoad(3, 0);

    Future<Boolean> stopping =
        inBackground(() -> {
          server.stop();
          return pool.isShutdown();
        });
    until(graceful::isShutdown);
    openGate();

    assertEachAnswered(answers);
    assertThat(get(stopping)).isTrue();
    assertThat(interrupted).isEmpty();
  }

  @Test
  void stopWithNoTimeoutInterruptsRunningRequestsAndLeavesNoClientWaiting() throws Exception {
    start(unbounded(16));
    server.setStopTimeout(0);
    Future<String> answer = request("cut");
    awaitLoad(1, 0);

    server.stop();

    assertThat(get(answer)).isNotEqualTo("cut");
    until(() -> interrupted.contains("cut"));
    assertThatIllegalStateException().isThrownBy(server::start).withMessageContaining("restart");
  }

  private void start(ThreadPoolBuilder builder) throws Exception {
    prepare(builder);
    launch();
  }

  private void prepare(ThreadPoolBuilder builder) {
    LastErrands errands = new LastErrands();
    pool = builder.monitor(errands).build();
    threads = new ExecutorThreadPool(pool);
    threads.addEventListener(errands);
    threads.setName(pool.name());
    server = new Server(threads);
    connector = new ServerConnector(server, 1, 1);
    connector.setHost(LOOPBACK);
    connector.setShutdownIdleTimeout(PATIENCE.toMillis());
    server.addConnector(connector);
    server.setHandler(graceful);
    server.setStopTimeout(PATIENCE.toMillis());
    closing(server::stop);
  }

  private void launch() throws Exception {
    server.start();
    port = connector.getLocalPort();
  }

  /** Holds Jetty's {@code shutdownNow} until its last errands have begun, so the audit is exact. */
  private static final class LastErrands implements PoolMonitor, LifeCycle.Listener {
    private final AtomicInteger unstarted = new AtomicInteger();

    @Override
    public void taskAccepted(ThreadPool pool, Runnable task) {
      unstarted.incrementAndGet();
    }

    @Override
    public void taskStarted(ThreadPool pool, Runnable task, long waitNanos) {
      unstarted.decrementAndGet();
    }

    @Override
    public void lifeCycleStopping(LifeCycle threads) {
      until(() -> unstarted.get() == 0);
    }
  }

  private final class WorkHandler extends Handler.Abstract {
    @Override
    public boolean handle(Request request, Response response, Callback callback) {
      Content.Sink.write(response, true, work(request.getHttpURI().getQuery()), callback);
      return true;
    }
  }
}
