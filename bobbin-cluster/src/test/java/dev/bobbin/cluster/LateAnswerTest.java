package dev.bobbin.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bobbin.cluster.Store.Delivery;
import dev.bobbin.cluster.Store.Report;
import dev.bobbin.cluster.TaskFailedException.Reason;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;

/** An answer of the server's that is slow on its way must not end a future that is newer. */
class LateAnswerTest extends Fixture {
  private final QueueSettings settings = new QueueSettings(name, 10, 1_000, PATIENCE, PATIENCE);
  private final CountDownLatch answerIsUnderWay = new CountDownLatch(1);

  @Test
  void futureThatIsFoundAfterARetryDoesNotSeeTheTaskSetAside() throws Exception {
    List<Address> servers = List.of(Address.parse(closing(startServer()).url()));
    Store store = RedisStore.open(settings, new Connection(settings, servers, new Access(), false));
    ClusterQueue queue = closing(new ClusterQueue(settings, delayingSetAside(store)));
    String id = queue.submit(ECHO, "again").id();
    setAsideTheOnlyTask(store);
    answerIsUnderWay.await();

    assertThat(queue.retry(id)).isTrue();
    ClusterTask<String> retried = queue.find(ECHO, id).orElseThrow();
    release.countDown();
    worker(queue).start();

    assertThat(result(retried)).isEqualTo("again");
  }

  private static void setAsideTheOnlyTask(Store store) {
    store.renew("worker", PATIENCE, 3);
    Delivery taken = store.exchange("worker", List.of(), 1).deliveries().get(0);
    String why = Format.failure(Reason.SET_ASIDE.name(), "planned");
    store.exchange(
        "worker", List.of(new Report(Report.Kind.SET_ASIDE, taken.entry(), taken.id(), why, 0)), 0);
  }

  private Store delayingSetAside(Store store) {
    InvocationHandler slow =
        (proxy, method, arguments) -> {
          Object answer;
          try {
            answer = method.invoke(store, arguments);
          } catch (InvocationTargetException thrown) {
            throw thrown.getCause();
          }
          if (method.getName().equals("look") && answer.toString().contains("SET_ASIDE")) {
            answerIsUnderWay.countDown();
            release.await();
          }
          return answer;
        };
    return (Store)
        Proxy.newProxyInstance(getClass().getClassLoader(), new Class<?>[] {Store.class}, slow);
  }
}
