package dev.bobbin.spring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bobbin.ThreadPool;
import java.net.http.HttpResponse;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.eclipse.jetty.util.thread.ExecutorThreadPool;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.beans.BeanWrapperImpl;
import org.springframework.boot.web.server.WebServerFactory;
import org.springframework.boot.web.server.WebServerFactoryCustomizer;

class WebTest extends Fixture {
  private static final String SWITCH = "bobbin.server.enabled=true";
  private static final String SIZES =
      "tomcat.threads.max=12; tomcat.threads.min-spare=3; tomcat.threads.max-queue-capacity=70;"
          + "jetty.threads.max=12; jetty.threads.min=3; jetty.threads.max-queue-capacity=70;"
          + "jetty.threads.acceptors=1; jetty.threads.selectors=1";

  /** Reaches Jetty's factory by a property's name, as it differs between the lines of Boot. */
  static class ImpatientJetty implements WebServerFactoryCustomizer<WebServerFactory> {
    @Override
    public void customize(WebServerFactory factory) {
      new BeanWrapperImpl(factory).setPropertyValue("threadPool.stopTimeout", 2);
    }
  }

  static class JettyOnOwnPool implements WebServerFactoryCustomizer<WebServerFactory> {
    @Override
    public void customize(WebServerFactory factory) {
      new BeanWrapperImpl(factory).setPropertyValue("threadPool", new ExecutorThreadPool(12, 3));
    }
  }

  private static String with(Class<?> bean) {
    return "spring.main.sources=" + bean.getName();
  }

  private static WebApplication start(WebApplication.Server server, String... settings) {
    return new WebApplication(
        server,
        Stream.concat(Stream.of(keys("server.", SIZES)), Stream.of(settings))
            .toArray(String[]::new));
  }

  private static ThreadPool serverPool(WebApplication app) {
    return app.context.getBean(ApplicationPools.class).servers().values().iterator().next().pool();
  }

  @ParameterizedTest
  @EnumSource
  void scrapeKeepsEverySeriesAndEveryConfiguredValue(WebApplication.Server server) {
    Map<String, Double> before;
    try (WebApplication app =
        start(server, "spring.autoconfigure.exclude=" + BobbinAutoConfiguration.class.getName())) {
      assertThat(app.get("/callable")).isEqualTo("task-1");
      before = app.scrape();
    }
    try (WebApplication app = start(server, SWITCH, "bobbin.pools.mail.threads=5")) {
      assertThat(app.get("/callable")).isEqualTo("task-1 on Bobbin");
      Map<String, Double> after = app.scrape();

      assertThat(before.keySet())
          .contains("executor_pool_core_threads{name=\"taskScheduler\"}")
          .anyMatch(series -> series.contains("threads_busy"));
      assertThat(after.keySet()).containsAll(before.keySet());
      before.keySet().removeIf(series -> !series.matches(".*_(config|core|max)_.*"));
      assertThat(after)
          .containsAllEntriesOf(before)
          .containsEntry("executor_pool_size_threads{name=\"applicationTaskExecutor\"}", 1.0)
          .containsEntry("executor_pool_max_threads{name=\"mail\"}", 5.0)
          .containsEntry("executor_refused_tasks_total{name=\"mail\"}", 0.0)
          .allSatisfy((series, value) -> assertThat(value).as(series).isNotNegative());
    }
  }

  @ParameterizedTest
  @EnumSource
  void switchedServerKeepsItsSizesAndFinishesItsRequestsAtShutdown(WebApplication.Server server)
      throws Exception {
    try (WebApplication app = start(server, SWITCH, "spring.main.lazy-initialization=true")) {
      ThreadPool pool = serverPool(app);
      assertThat(app.get("/where")).matches("(http-nio-.*-exec|qtp\\d+)-\\d+ on Bobbin");
      assertThat(app.get("/actuator/bobbin/" + server.name().toLowerCase(Locale.ROOT)))
          .contains("\"minThreads\":3", "\"maxThreads\":12", "\"queueCapacity\":70");

      var requests = Stream.generate(() -> app.request("/held")).limit(8).toList();
      until(() -> app.pages.held.get() == 8);
      CompletableFuture<Void> closed = CompletableFuture.runAsync(app.context::close);
      until(app.context::isClosed);
      app.pages.gate.countDown();
      closed.get();

      assertThat(requests)
          .allSatisfy(request -> assertThat(request.join().body()).isEqualTo("finished"));
      until(pool::isTerminated);
    }
  }

  @ParameterizedTest
  @EnumSource
  void switchedServerStartsAgainAfterAStop(WebApplication.Server server) {
    try (WebApplication app = start(server, SWITCH)) {
      app.context.stop();
      app.context.start();
      assertThat(app.get("/where")).endsWith("on Bobbin");
      assertThat(app.get("/callable")).isEqualTo("task-1 on Bobbin");
    }
  }

  @Test
  void requestThatOutlastsJettysShutdownIsInterrupted() {
    try (WebApplication app =
        start(
            WebApplication.Server.JETTY,
            SWITCH,
            "server.shutdown=immediate",
            with(ImpatientJetty.class))) {
      ThreadPool pool = serverPool(app);
      app.request("/held");
      until(() -> app.pages.held.get() == 1);
      app.context.close();
      until(pool::isTerminated);
      assertThat(app.pages.interrupted).isTrue();
    }
  }

  @Test
  void switchYieldsToTheApplicationsOwnPool() {
    try (WebApplication app =
        start(WebApplication.Server.JETTY, SWITCH, with(JettyOnOwnPool.class))) {
      assertThat(app.get("/where")).startsWith("etp").doesNotContain("Bobbin");
    }
  }

  @Test
  void managementServerOnItsOwnPortIsLeftAlone() {
    try (WebApplication app =
        start(
            WebApplication.Server.TOMCAT,
            SWITCH,
            // Boot 4 cannot choose between the two servers on this class path.
            "spring.autoconfigure.exclude=org.springframework.boot.jetty.autoconfigure.actuate.web.server.JettyServletManagementContextAutoConfiguration",
            "management.server.port=0",
            "management.server.address=127.0.0.1")) {
      assertThat(app.getFromManagementPort("/actuator/bobbin/tomcat")).contains("\"accepted\":0");
      assertThat(app.get("/where")).endsWith("on Bobbin");
      assertThat(app.getFromManagementPort("/actuator/bobbin/tomcat"))
          .containsPattern("\"accepted\":[1-9]");
    }
  }

  @Test
  void tomcatWithFewerThreadsThanItsDefaultMinimumStarts() {
    try (WebApplication app =
        new WebApplication(WebApplication.Server.TOMCAT, SWITCH, "server.tomcat.threads.max=2")) {
      assertThat(app.get("/where")).endsWith("on Bobbin");
      assertThat(serverPool(app).getMaximumPoolSize()).isEqualTo(2);
    }
  }

  @ParameterizedTest
  @EnumSource
  void switchYieldsToVirtualThreads(WebApplication.Server server) {
    try (WebApplication app = start(server, SWITCH, "spring.threads.virtual.enabled=true")) {
      assertThat(app.get("/where")).doesNotContain("Bobbin");
      assertThat(app.get("/actuator/bobbin")).isEqualTo("{\"pools\":{}}");
    }
  }

  @Test
  void serverStaysStockAndEndpointReadOnlyEvenIfAllEndpointsAreUnrestricted() {
    try (WebApplication app =
        start(WebApplication.Server.TOMCAT, "management.endpoints.access.default=unrestricted")) {
      assertThat(app.get("/where")).doesNotContain("Bobbin");
      assertThat(app.get("/actuator/bobbin"))
          .contains("applicationTaskExecutor", "taskScheduler", "busyThreads");
      assertThat(app.request("/actuator/bobbin/nobody").join().statusCode()).isEqualTo(404);
      assertThat(app.resize("applicationTaskExecutor", "{\"minThreads\":1}").statusCode())
          .isEqualTo(405);
    }
  }

  @Test
  void endpointResizesWhenAllowedAndABadRequestChangesNothing() {
    try (WebApplication app =
        start(
            WebApplication.Server.JETTY,
            SWITCH,
            "management.endpoint.bobbin.access=unrestricted",
            "bobbin.pools.mail.threads=2")) {
      assertThat(app.resize("mail", "{\"maxThreads\":9,\"queueCapacity\":4}").body())
          .contains("\"minThreads\":2", "\"maxThreads\":9", "\"queueCapacity\":4");
      assertThat(app.resize("taskScheduler", "{\"minThreads\":3}").body())
          .contains("\"maxThreads\":3");

      assertRefused(app.resize("mail", "{\"maxThreads\":1,\"queueCapacity\":8}"), "exceeds");
      assertRefused(app.resize("mail", "{\"maxThreads\":5,\"queueCapacity\":-1}"), "negative");
      assertRefused(app.resize("mail", "{\"threads\":5}"), "Give minThreads");
      assertRefused(app.resize("post", "{\"maxThreads\":5}"), "no pool");
      assertRefused(app.resize("jetty", "{\"minThreads\":1,\"maxThreads\":2}"), "Insufficient");
      assertThat(mail(app.context).getMaxPoolSize()).isEqualTo(9);
      assertThat(mail(app.context).getQueueCapacity()).isEqualTo(4);
    }
  }

  private static void assertRefused(HttpResponse<String> response, String reason) {
    assertThat(response.statusCode()).isEqualTo(400);
    assertThat(response.body()).contains(reason);
  }
}
