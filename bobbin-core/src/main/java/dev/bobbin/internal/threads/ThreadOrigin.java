package dev.bobbin.internal.threads;

import java.lang.ref.WeakReference;
import org.jspecify.annotations.Nullable;

/**
 * What a new thread would inherit from the thread that made this. A pool may outlive that thread's
 * group and class loader, so it holds them weakly.
 */
final class ThreadOrigin {
  /** Used in place of a loader that has been collected. */
  static final @Nullable ClassLoader BOBBINS_LOADER = ThreadOrigin.class.getClassLoader();

  private final boolean daemon;
  private final int priority;
  private final WeakReference<@Nullable ThreadGroup> group;
  private final @Nullable WeakReference<ClassLoader> loader;

  ThreadOrigin() {
    Thread thread = Thread.currentThread();
    ClassLoader own = thread.getContextClassLoader();
    daemon = thread.isDaemon();
    priority = thread.getPriority();
    group = new WeakReference<>(thread.getThreadGroup());
    loader = own == null ? null : new WeakReference<>(own);
  }

  boolean isDaemon() {
    return daemon;
  }

  int priority() {
    return priority;
  }

  /** Returns the group, or the root group once that is collected. */
  ThreadGroup group() {
    ThreadGroup own = group.get();
    return own == null ? rootGroup() : own;
  }

  @Nullable ClassLoader loader() {
    if (loader == null) {
      return null;
    }
    ClassLoader own = loader.get();
    return own == null ? BOBBINS_LOADER : own;
  }

  /**
   * Whether the loader is neither Bobbin's nor an ancestor of it, so that holding it could leak.
   */
  boolean hasForeignLoader() {
    ClassLoader own = loader();
    ClassLoader ancestor = BOBBINS_LOADER;
    while (ancestor != null && !ancestor.equals(own)) {
      ancestor = ancestor.getParent();
    }
    return own != null && ancestor == null;
  }

  static ThreadGroup rootGroup() {
    ThreadGroup root = Thread.currentThread().getThreadGroup();
    while (root.getParent() != null) {
      root = root.getParent();
    }
    return root;
  }
}
