/** Bobbin: a drop-in {@link java.util.concurrent.ThreadPoolExecutor} on a faster engine. */
module dev.bobbin {
  requires java.management;
  requires jdk.jfr;
  requires static org.jspecify;

  exports dev.bobbin;
}
