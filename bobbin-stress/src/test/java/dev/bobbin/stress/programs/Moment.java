package dev.bobbin.stress.programs;

import java.util.EnumMap;
import java.util.Map;

/** What was just done to a pool, what that returned, and how the pool looked once at rest. */
record Moment(String action, Object result, Map<Aspect, Object> seen) {
  static Moment observe(String action, Object result, Rig rig) {
    Map<Aspect, Object> seen = new EnumMap<>(Aspect.class);
    for (Aspect aspect : Aspect.values()) {
      seen.put(aspect, aspect.reader.apply(rig));
    }
    return new Moment(action, result, seen);
  }

  int count(Aspect aspect) {
    return (Integer) seen.get(aspect);
  }

  boolean is(Aspect aspect) {
    return (Boolean) seen.get(aspect);
  }

  @Override
  public String toString() {
    return "%-52s %-10s %s".formatted(action, result, seen.get(Aspect.EVENTS));
  }
}
