package dev.bobbin.internal.support;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;

/** Looks up {@link VarHandle}s without a static block in every class that needs one. */
public final class Handles {
  private Handles() {}

  /** Returns the handle of a field of the class that made {@code lookup}. */
  public static VarHandle field(MethodHandles.Lookup lookup, String name, Class<?> type) {
    try {
      return lookup.findVarHandle(lookup.lookupClass(), name, type);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("No field " + name + " in " + lookup.lookupClass(), e);
    }
  }
}
