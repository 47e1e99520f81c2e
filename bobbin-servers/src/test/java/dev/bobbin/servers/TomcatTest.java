package dev.bobbin.servers;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bobbin.Growth;
import dev.bobbin.StopReport;
import dev.bobbin.ThreadPoolBuilder;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Future;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.apache.catalina.Context;
import org.apache.catalina.startup.Tomcat;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TomcatTest extends HttpFixture {
  /** One for all tests, as Tomcat keeps the first in a system property. */
  @TempDir static Path folder;

  private final Tomcat tomcat = new Tomcat();

  @Test
  void requestsPastTheMaximumWaitAndAreAllAnswered() throws Exception {
    start(unbounded(4));
    List<Future<String>> answers = startEach(20, this::request);
    awaitLoad(4, 16);

    openGate();

    assertEachAnswered(answers);
    assertThat(get(request("later"))).isEqualTo("later");
  }

  @Test
  void queueFirstGrowthLeavesRequestsWaitingBelowTheMaximum() throws Exception {
    start(unbounded(4).queueCapacity(100).growth(Growth.QUEUE_FIRST));
    startEach(4, this::request);
    awaitLoad(1, 3);
    assertThat(pool.getPoolSize()).isOne();
  }

  @Test
  void refusedClientFindsItsConnectionClosedAndTheServerRecovers() throws Exception {
    start(unbounded(2).queueCapacity(1));
    List<Future<String>> answers = startEach(3, this::request);
    awaitLoad(2, 1);

    assertThat(get(request("refused"))).isEqualTo(CLOSED);

    openGate();
    assertEachAnswered(answers);
    assertThat(pool.awaitIdle(PATIENCE)).isTrue();
    assertThat(get(request("later"))).isEqualTo("later");
    assertThat(begun).doesNotContain("refused");
  }

  @Test
  void jmxShowsThePoolsThreadsButNoMaximum() throws Exception {
    start(unbounded(4));
    startEach(4, this::request);
    awaitLoad(4, 0);
    assertThat(attribute("currentThreadsBusy")).isEqualTo(4);

    openGate();

    until(() -> attribute("currentThreadsBusy").equals(0));
    assertThat(attribute("currentThreadCount")).isEqualTo(4);
    assertThat(attribute("maxThreads")).isEqualTo(-1);
  }

  @Test
  void stoppingThePoolFirstFinishesAcceptedRequestsAndTurnsNewOnesAway() throws Exception {
    start(unbounded(2));
    List<Future<String>> answers = startEach(5, this::request);
    awaitLoad(2, 3);

    Future<StopReport> stopping = inBackground(() -> pool.stop(PATIENCE));
    until(pool::isShutdown);
    assertThat(get(request("late"))).isEqualTo(CLOSED);
    openGate();
    get(stopping);
    tomcat.stop();

    assertEachAnswered(answers);
  }

  @Test
  void tomcatsStopLeavesThePoolRunning() throws Exception {
    start(unbounded(2));
    tomcat.stop();
    assertThat(get(pool.submit(() -> "alive"))).isEqualTo("alive");
  }

  private void start(ThreadPoolBuilder builder) throws Exception {
    pool = builder.build();
    tomcat.setBaseDir(folder.toString());
    tomcat.setPort(0);
    tomcat.getConnector().setProperty("address", LOOPBACK);
    tomcat.getConnector().getProtocolHandler().setExecutor(pool);
    Context context = tomcat.addContext("", null);
    Tomcat.addServlet(context, "work", new WorkServlet()).addMapping("/");
    closing(tomcat::destroy);
    closing(tomcat::stop);
    tomcat.start();
    port = tomcat.getConnector().getLocalPort();
  }

  private static Object attribute(String name) throws Exception {
    MBeanServer jmx = ManagementFactory.getPlatformMBeanServer();
    var found = jmx.queryNames(new ObjectName("Tomcat:type=ThreadPool,name=*"), null);
    assertThat(found).hasSize(1);
    return jmx.getAttribute(found.iterator().next(), name);
  }

  private final class WorkServlet extends HttpServlet {
    @Override
    protected void doGet(HttpServletRequest request, HttpServletResponse response)
        throws IOException {
      response.getWriter().print(work(request.getQueryString()));
    }
  }
}
