package dev.bobbin.spring;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.util.ClassUtils;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** A running application with an embedded server and the Actuator, on either line of Boot. */
final class WebApplication implements AutoCloseable {
  enum Server {
    TOMCAT(
        "org.springframework.boot.tomcat.servlet.TomcatServletWebServerFactory",
        "org.springframework.boot.web.embedded.tomcat.TomcatServletWebServerFactory"),
    JETTY(
        "org.springframework.boot.jetty.servlet.JettyServletWebServerFactory",
        "org.springframework.boot.web.embedded.jetty.JettyServletWebServerFactory");

    private final Class<?> factory;

    Server(String inBoot4, String inBoot3) {
      factory =
          ClassUtils.resolveClassName(
              ClassUtils.isPresent(inBoot4, null) ? inBoot4 : inBoot3, null);
    }
  }

  @Configuration(proxyBeanMethods = false)
  @EnableAutoConfiguration
  @Import({Fixture.Annotations.class, Fixture.Work.class, Pages.class})
  static class Beans {}

  @RestController
  static class Pages {
    final CountDownLatch gate = new CountDownLatch(1);
    final AtomicInteger held = new AtomicInteger();
    volatile boolean interrupted;
    private final Fixture.Work work;

    Pages(Fixture.Work work) {
      this.work = work;
    }

    @GetMapping("/where")
    String where() {
      return Fixture.where();
    }

    @GetMapping("/callable")
    Callable<String> callable() {
      return Fixture::where;
    }

    @GetMapping("/held")
    CompletableFuture<String> hold() {
      held.incrementAndGet();
      try {
        gate.await();
      } catch (InterruptedException interrupt) {
        interrupted = true;
        return CompletableFuture.completedFuture("interrupted");
      }
      return work.call(() -> "finished");
    }
  }

  private static final HttpClient CLIENT =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  final ConfigurableApplicationContext context;
  final Pages pages;

  WebApplication(Server server, String... settings) {
    context =
        new SpringApplicationBuilder(Beans.class)
            .initializers((GenericApplicationContext app) -> app.registerBean(server.factory))
            .properties(
                "server.address=127.0.0.1",
                "server.port=0",
                "server.tomcat.mbeanregistry.enabled=true",
                "spring.main.banner-mode=off",
                "spring.web.error.include-message=always",
                "server.error.include-message=always",
                "management.endpoints.web.exposure.include=bobbin,prometheus")
            .properties(settings)
            .run();
    pages = context.getBean(Pages.class);
  }

  private HttpRequest.Builder to(String path) {
    return to("local.server.port", path);
  }

  private HttpRequest.Builder to(String portKey, String path) {
    return HttpRequest.newBuilder(
        URI.create("http://127.0.0.1:" + context.getEnvironment().getProperty(portKey) + path));
  }

  CompletableFuture<HttpResponse<String>> request(String path) {
    return send(to(path));
  }

  String get(String path) {
    return request(path).join().body();
  }

  String getFromManagementPort(String path) {
    return send(to("local.management.port", path)).join().body();
  }

  HttpResponse<String> resize(String pool, String json) {
    return send(to("/actuator/bobbin/" + pool)
            .header("Content-Type", "application/json")
            .POST(HttpRequest.BodyPublishers.ofString(json)))
        .join();
  }

  private static CompletableFuture<HttpResponse<String>> send(HttpRequest.Builder request) {
    return CLIENT.sendAsync(
        request.timeout(Fixture.PATIENCE).build(), HttpResponse.BodyHandlers.ofString());
  }

  /** The series of executors and of the server's threads, with their values. */
  Map<String, Double> scrape() {
    Map<String, Double> series = new TreeMap<>();
    Pattern.compile("(?m)^((?:executor|tomcat_threads|jetty_threads)_\\S+) (\\S+)$")
        .matcher(get("/actuator/prometheus").replaceAll("auto-\\d+", "auto"))
        .results()
        .forEach(line -> series.put(line.group(1), Double.valueOf(line.group(2))));
    return series;
  }

  @Override
  public void close() {
    pages.gate.countDown();
    context.close();
  }
}
