package dev.bobbin.spring;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.bobbin.Overflow;
import dev.bobbin.PoolManager;
import dev.bobbin.Pools;
import dev.bobbin.Scheduler;
import dev.bobbin.ThreadPool;
import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.aopalliance.intercept.MethodInterceptor;
import org.junit.jupiter.api.Test;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.util.ReflectionUtils;

/** A class proxy is a subclass whose own fields are empty, so every call must reach its target. */
class ClassProxyTest {
  @Test
  void everyPublicMethodIsPassedOn() {
    List<String> intercepted = new CopyOnWriteArrayList<>();
    try (Scheduler scheduler = new Scheduler(1)) {
      Scheduler proxy =
          proxyOf(
              scheduler,
              call -> {
                intercepted.add(call.getMethod().getName());
                return zeroOf(call.getMethod().getReturnType());
              });
      List<Method> methods =
          Stream.of(Scheduler.class.getMethods())
              .filter(method -> method.getDeclaringClass() != Object.class)
              .filter(method -> !method.getName().equals("builder"))
              .toList();

      for (Method method : methods) {
        Object[] zeros =
            Stream.of(method.getParameterTypes()).map(ClassProxyTest::zeroOf).toArray();
        ReflectionUtils.invokeMethod(method, proxy, zeros);
      }

      assertThat(intercepted)
          .contains("task", "name")
          .containsExactlyElementsOf(methods.stream().map(Method::getName).toList());
    }
  }

  @Test
  void proxyWorksAsItsPoolDoes() throws Exception {
    try (Scheduler proxy = proxyOf(Pools.scheduled("mail", 1), call -> call.proceed())) {
      assertThat(proxy.name()).isEqualTo("mail");
      assertThat(proxy.task(() -> "sent").key(1).submit().get(30, SECONDS)).isEqualTo("sent");
      assertThat(proxy.schedule(() -> "due", Duration.ofMillis(1)).get()).isEqualTo("due");
      assertThat(proxy.<String>invokeAny(List.of(() -> "first"))).isEqualTo("first");
    }
  }

  @Test
  void proxyCanBeGivenToAPolicyAndAManager() {
    PoolManager manager = new PoolManager();
    ThreadPool proxy =
        manager.create("mail", name -> proxyOf(Pools.fixed(name, 1), call -> call.proceed()));
    FutureTask<String> task = new FutureTask<>(() -> "never");

    Overflow.discard().rejectedExecution(task, proxy);

    assertThat(task).isCancelled();
    assertThat(manager.stopAll(Duration.ofMinutes(1))).isTrue();
    assertThat(proxy.isTerminated()).isTrue();
  }

  @SuppressWarnings("unchecked")
  private static <P extends ThreadPool> P proxyOf(P pool, MethodInterceptor interceptor) {
    ProxyFactory factory = new ProxyFactory(pool);
    factory.setProxyTargetClass(true);
    factory.addAdvice(interceptor);
    return (P) factory.getProxy();
  }

  private static Object zeroOf(Class<?> type) {
    return type == void.class ? null : Array.get(Array.newInstance(type, 1), 0);
  }
}
