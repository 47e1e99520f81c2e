package dev.bobbin;

/** A pool whose users rely on its one thread for order, so that nobody may give it another. */
final class SingleThreadPool extends ThreadPool {
  SingleThreadPool(PoolSettings settings) {
    super(settings);
  }

  @Override
  public void resize(int min, int max) {
    if (min != 1 || max != 1) {
      throw fixedSize();
    }
  }

  @Override
  public void setCorePoolSize(int size) {
    resize(size, 1);
  }

  @Override
  public void setMaximumPoolSize(int size) {
    resize(1, size);
  }

  @Override
  void checkMayGrow(String policy) {
    throw fixedSize();
  }

  private UnsupportedOperationException fixedSize() {
    return new UnsupportedOperationException(
        engine.reporter().say("is from Pools.single, and must keep its one thread to keep order."));
  }
}
