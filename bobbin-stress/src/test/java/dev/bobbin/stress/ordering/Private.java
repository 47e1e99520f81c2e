package dev.bobbin.stress.ordering;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.lang.reflect.Method;

/** Reaches the few private members that an actor needs to take the place of a pool's thread. */
public final class Private {
  private Private() {}

  public static VarHandle field(Class<?> owner, String name) {
    try {
      return MethodHandles.privateLookupIn(owner, MethodHandles.lookup())
          .unreflectVarHandle(owner.getDeclaredField(name));
    } catch (ReflectiveOperationException gone) {
      throw new AssertionError(gone);
    }
  }

  public static void call(Object target, String name) {
    try {
      Method method = target.getClass().getDeclaredMethod(name);
      method.setAccessible(true);
      method.invoke(target);
    } catch (ReflectiveOperationException failure) {
      throw new AssertionError(failure);
    }
  }
}
