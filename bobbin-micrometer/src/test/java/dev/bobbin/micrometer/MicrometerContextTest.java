package dev.bobbin.micrometer;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.AppenderBase;
import dev.bobbin.Overflow;
import dev.bobbin.Retry;
import dev.bobbin.Scheduler;
import dev.bobbin.ThreadPool;
import io.micrometer.context.ContextRegistry;
import io.micrometer.context.integration.Slf4jThreadLocalAccessor;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.slf4j.LoggerFactory;
import org.slf4j.MDC;

/** Each test has a thread of its own, and so starts with an empty MDC. */
class MicrometerContextTest extends Fixture {
  private final ContextRegistry accessors = new ContextRegistry();

  @Test
  void logLineHasTheMdcAsItWasAtSubmission() throws Exception {
    List<Map<String, String>> logged = new CopyOnWriteArrayList<>();
    Logger log = (Logger) LoggerFactory.getLogger(getClass());
    var appender =
        new AppenderBase<ILoggingEvent>() {
          @Override
          protected void append(ILoggingEvent event) {
            logged.add(event.getMDCPropertyMap());
          }
        };
    appender.start();
    log.addAppender(appender);
    log.setAdditive(false);
    ThreadPool pool = carrying(new MicrometerContext());
    occupy(pool);
    MDC.put("request", "42");
    pool.execute(() -> log.warn("rendered"));
    MDC.put("request", "43");
    gate.complete(null);
    pool.close();

    assertThat(logged).containsExactly(Map.of("request", "42"));
    assertThat(ContextRegistry.getInstance().getThreadLocalAccessors())
        .noneMatch(Slf4jThreadLocalAccessor.class::isInstance);
  }

  @Test
  void taskWithNoMdcSeesNothingOfEarlierTasks() throws Exception {
    ThreadPool pool = carrying(new MicrometerContext());
    MDC.put("request", "42");
    pool.submit(() -> MDC.put("left", "by the first")).get();
    MDC.clear();
    pool.submit(() -> MDC.put("also", "by the second")).get();

    assertThat(pool.submit(MDC::getCopyOfContextMap).get()).isNullOrEmpty();
  }

  @Test
  void callerThatRunsATaskKeepsItsMdc() throws Exception {
    ThreadPool pool = full(new MicrometerContext());
    MDC.put("request", "42");
    Future<String> seen =
        pool.submit(() -> {
          String request = MDC.get("request");
          MDC.clear();
          MDC.put("left", "behind");
          return request;
        });

    assertThat(seen).isDone();
    assertThat(seen.get()).isEqualTo("42");
    assertThat(MDC.getCopyOfContextMap()).isEqualTo(Map.of("request", "42"));
  }

  @Test
  void eachAttemptStartsFromTheSubmittersMdc() throws Exception {
    List<String> seen = new CopyOnWriteArrayList<>();
    MDC.put("request", "42");
    Runnable spoiler =
        () -> {
          seen.add(MDC.get("request"));
          MDC.put("request", "spoilt");
          throw new IllegalStateException("again");
        };
    Future<?> task =
        carrying(new MicrometerContext()).task(spoiler).retry(Retry.attempts(2)).submit();

    assertThatThrownBy(task::get).hasRootCauseMessage("again");
    assertThat(seen).containsExactly("42", "42");
  }

  @Test
  void timerHasTheMdcOfWhoeverScheduledIt() throws Exception {
    Scheduler scheduler =
        ending(Scheduler.builder("ticks").context(new MicrometerContext()).build());
    MDC.put("request", "42");

    assertThat(scheduler.schedule(() -> MDC.get("request"), 1, MILLISECONDS).get()).isEqualTo("42");
  }

  @Test
  void currentObservationIsCarriedWithNoSetup() throws Exception {
    ObservationRegistry observations = ObservationRegistry.create();
    observations.observationConfig().observationHandler(context -> true);
    ThreadPool pool = carrying(new MicrometerContext());
    Observation request = Observation.createNotStarted("request", observations);

    assertThat(request.observe(() -> pool.submit(observations::getCurrentObservation)).get())
        .isSameAs(request);
    assertThat(pool.submit(observations::getCurrentObservation).get()).isNull();
  }

  @Test
  void accessorThatIsRegisteredLaterIsCarriedBesideTheMdc() throws Exception {
    ThreadPool pool = carrying(new MicrometerContext(accessors));
    ThreadLocal<String> tenant = new ThreadLocal<>();
    accessors.registerThreadLocalAccessor("tenant", tenant);
    pool.submit(() -> tenant.set("left behind")).get();
    assertThat(pool.submit(tenant::get).get()).isNull();

    tenant.set("acme");
    MDC.put("request", "42");
    assertThat(pool.submit(() -> tenant.get() + MDC.get("request")).get()).isEqualTo("acme42");
  }

  @Test
  void usersOwnMdcAccessorChoosesTheKeys() throws Exception {
    accessors.registerThreadLocalAccessor(new Slf4jThreadLocalAccessor("request"));
    ThreadPool pool = carrying(new MicrometerContext(accessors));
    MDC.put("request", "42");
    MDC.put("private", "not for tasks");
    pool.submit(() -> MDC.put("left", "behind")).get();

    assertThat(pool.submit(MDC::getCopyOfContextMap).get()).isEqualTo(Map.of("request", "42"));
  }

  @Test
  void accessorThatThrowsFailsTheTaskAndSparesTheRunnersMdc() throws Exception {
    ThreadPool pool = full(new MicrometerContext(accessors));
    accessors.registerThreadLocalAccessor(
        "broken",
        () -> "value",
        value -> {
          MDC.clear();
          throw new IllegalStateException("broken");
        },
        NOTHING);
    MDC.put("request", "42");

    assertThatThrownBy(pool.submit(NOTHING)::get).hasRootCauseMessage("broken");
    assertThat(MDC.getCopyOfContextMap()).isEqualTo(Map.of("request", "42"));
  }

  private ThreadPool carrying(MicrometerContext context) {
    return ending(ThreadPool.builder("requests").threads(1).context(context).build());
  }

  private ThreadPool full(MicrometerContext context) throws InterruptedException {
    ThreadPool pool = carrying(context);
    fill(pool, Overflow.callerRuns());
    return pool;
  }
}
