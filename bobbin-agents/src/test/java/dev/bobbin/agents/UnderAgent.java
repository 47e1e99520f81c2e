package dev.bobbin.agents;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.function.Executable;

/**
 * The program that runs under an agent. One JVM makes every check, as an agent is slow to start.
 */
final class UnderAgent {
  static final String ALL_PASSED = "Every check passed";

  private static final List<String> FAILED = new ArrayList<>();

  private UnderAgent() {}

  public static void main(String[] context) {
    Ambient ambient = Ambient.valueOf(context[0]);
    new WaysIn(ambient).checkAll();
    new QueuedTasks(ambient).checkAll();
    System.out.println(FAILED.isEmpty() ? ALL_PASSED : "Failed: " + FAILED);
    System.exit(0);
  }

  static void check(String name, Executable check) {
    try {
      check.execute();
    } catch (Throwable failure) {
      System.out.println(name + ": " + failure);
      FAILED.add(name);
    }
  }
}
