/** Bobbin: a drop-in {@link java.util.concurrent.ThreadPoolExecutor} on a faster engine. */
module dev.bobbin {
  requires static org.jspecify;

  exports dev.bobbin;
}
