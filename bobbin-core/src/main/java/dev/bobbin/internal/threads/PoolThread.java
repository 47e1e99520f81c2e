package dev.bobbin.internal.threads;

import org.jspecify.annotations.Nullable;

/** A thread that Bobbin creates. It inherits nothing from the thread that happened to need it. */
public final class PoolThread extends Thread {

  /** The source of a class loader that must not be pinned while the thread is idle, or null. */
  private final @Nullable ThreadOrigin loaderOwner;

  private boolean hasReleasedLoader;

  /** Like a thread-local, and several times as fast. Only this thread uses it. */
  private @Nullable Object worker;

  PoolThread(@Nullable ThreadOrigin origin, Runnable body, String name, boolean daemon) {
    super(
        origin == null ? ThreadOrigin.rootGroup() : origin.group(),
        body,
        name,
        0,
        /* inheritThreadLocals= */ false);
    loaderOwner = origin != null && origin.hasForeignLoader() ? origin : null;
    setDaemon(daemon);
    setPriority(NORM_PRIORITY);
    setContextClassLoader(origin == null ? ThreadOrigin.BOBBINS_LOADER : origin.loader());
  }

  /** Makes a daemon for Bobbin's own work, which belongs to no user's group or class loader. */
  public static Thread newDaemon(String name, Runnable body) {
    return new PoolThread(null, body, name, /* daemon= */ true);
  }

  /** Notes what the calling thread works as, if it is one of these. */
  public static void setWorker(@Nullable Object worker) {
    if (currentThread() instanceof PoolThread own) {
      own.worker = worker;
    }
  }

  public static @Nullable Object worker() {
    return currentThread() instanceof PoolThread own ? own.worker : null;
  }

  /** Gives the calling thread a context class loader, in place of what a task may have set. */
  @SuppressWarnings("ReferenceEquality")
  public static void useLoader(@Nullable ClassLoader loader) {
    Thread thread = Thread.currentThread();
    // Compared first, as storing a reference costs a fence.
    if (thread.getContextClassLoader() != loader) {
      thread.setContextClassLoader(loader);
    }
  }

  /** Call this before a worker sleeps, so that an idle pool does not pin its creator's loader. */
  @SuppressWarnings("ReferenceEquality")
  public static void releaseLoader() {
    if (currentThread() instanceof PoolThread own
        && own.loaderOwner != null
        && own.getContextClassLoader() == own.loaderOwner.loader()) {
      own.hasReleasedLoader = true;
      own.setContextClassLoader(ThreadOrigin.BOBBINS_LOADER);
    }
  }

  /** Undoes {@link #releaseLoader}, unless the loader has been collected meanwhile. */
  public static void reclaimLoader() {
    if (currentThread() instanceof PoolThread own
        && own.loaderOwner != null
        && own.hasReleasedLoader) {
      own.hasReleasedLoader = false;
      own.setContextClassLoader(own.loaderOwner.loader());
    }
  }
}
