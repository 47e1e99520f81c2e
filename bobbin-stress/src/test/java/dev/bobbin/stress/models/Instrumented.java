package dev.bobbin.stress.models;

import org.jetbrains.lincheck.jvm.agent.InstrumentationMode;
import org.jetbrains.lincheck.jvm.agent.LincheckInstrumentation;
import sun.nio.ch.lincheck.Injections;

/** Lincheck's hold on this JVM. It rewrites each class when a model first uses it. */
final class Instrumented {
  private static final LincheckInstrumentation AGENT = LincheckInstrumentation.INSTANCE;

  private Instrumented() {}

  static void begin() {
    if (!AGENT.isInitialized()) {
      AGENT.attachJavaAgentDynamically(null);
    }
    AGENT.install(InstrumentationMode.MODEL_CHECKING);
    Injections.enableThreadLocalEventTracking();
    spareThePlainCollections();
  }

  static void include(Class<?> type) {
    AGENT.ensureClassHierarchyIsTransformed(type);
  }

  static void end() {
    Injections.disableThreadLocalEventTracking();
    AGENT.uninstall();
  }

  /** Lincheck itself runs on them, and much more slowly once they are rewritten. */
  private static void spareThePlainCollections() {
    for (Class<?> loaded : AGENT.getInstrumentation().getAllLoadedClasses()) {
      if (loaded.getPackageName().equals("java.util")) {
        AGENT.getInstrumentedClasses().add(loaded.getName());
      }
    }
  }
}
