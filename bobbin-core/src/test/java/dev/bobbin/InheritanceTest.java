package dev.bobbin;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.AbstractExecutorService;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Checks, on the running JDK, that nothing inherited can reach the superclass's unused state. */
class InheritanceTest {
  @Test
  void everyMethodThatTouchesStateIsOverridden() {
    assertThat(inheritedAndNotEmpty(ThreadPool.class)).isEmpty();
  }

  @Test
  void theCheckSeesAMissingOverride() {
    class Bare extends ThreadPoolExecutor {
      Bare() {
        super(1, 1, 1, SECONDS, new SynchronousQueue<>());
      }
    }
    assertThat(inheritedAndNotEmpty(Bare.class)).contains("getPoolSize", "purge", "toString");
  }

  @Test
  void noPublicMethodIsFinalAndSoOutOfAClassProxysReach() {
    assertThat(Scheduler.class.getMethods())
        .filteredOn(method -> method.getDeclaringClass() != Object.class)
        .noneMatch(method -> Modifier.isFinal(method.getModifiers()));
  }

  @Test
  void theClassAboveHasNoStateToRead() {
    assertThat(ThreadPoolExecutor.class.getSuperclass()).isEqualTo(AbstractExecutorService.class);
    assertThat(AbstractExecutorService.class.getDeclaredFields())
        .allMatch(field -> Modifier.isStatic(field.getModifiers()));
  }

  private static List<String> inheritedAndNotEmpty(Class<?> subclass) {
    JavaClass bytecode = new ClassFileImporter().importClass(ThreadPoolExecutor.class);
    return Arrays.stream(ThreadPoolExecutor.class.getDeclaredMethods())
        .filter(method -> (method.getModifiers() & (Modifier.PUBLIC | Modifier.PROTECTED)) != 0)
        .filter(method -> !overrides(subclass, method))
        .filter(method ->
            !bytecode
                .getMethod(method.getName(), method.getParameterTypes())
                .getAccessesFromSelf()
                .isEmpty())
        .map(Method::getName)
        .toList();
  }

  private static boolean overrides(Class<?> subclass, Method inherited) {
    return Stream.<Class<?>>iterate(
            subclass, type -> type != ThreadPoolExecutor.class, Class::getSuperclass)
        .flatMap(type -> Arrays.stream(type.getDeclaredMethods()))
        .filter(own -> own.getName().equals(inherited.getName()))
        .anyMatch(own -> Arrays.equals(own.getParameterTypes(), inherited.getParameterTypes()));
  }
}
