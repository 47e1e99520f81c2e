package dev.bobbin.benchmarks;

import dev.bobbin.ThreadPool;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The servers that are timed end to end. Each answers a text with a text, on loopback. */
public enum Server implements Workload.Subject {
  TOMCAT(8),
  JETTY(8),
  GRPC(16);

  static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

  /** For a full trial. On two cores, throughput stops rising in about half this time. */
  private final int warmUpSeconds;

  Server(int warmUpSeconds) {
    this.warmUpSeconds = warmUpSeconds;
  }

  /** A running server. */
  record Open(Callable<Client> connector, AutoCloseable closer) {}

  /** Sends one request at a time. */
  interface Client extends Closeable {
    String ask(String text) throws IOException;

    @Override
    default void close() throws IOException {}
  }

  /** Returns the contender that stands for its own executor. */
  Contender stock() {
    return Contender.valueOf(name());
  }

  @Override
  public Set<Contender> peers() {
    return Set.of(stock());
  }

  @Override
  public double warmUpSeconds() {
    return warmUpSeconds;
  }

  /** Starts it on its own executor, or on a pool made as in bobbin-servers/README.md. */
  Open open(Contender contender, int threads, UnaryOperator<String> handler) throws Exception {
    if (contender != Contender.BOBBIN) {
      return start(null, threads, handler);
    }
    ThreadPool pool =
        ThreadPool.builder("bench")
            .threads(this == TOMCAT ? 10 : 8, threads)
            .queueCapacity(Integer.MAX_VALUE)
            .build();
    Open server = start(pool, threads, handler);
    return new Open(
        server.connector(),
        () -> {
          server.closer().close();
          pool.close();
        });
  }

  private Open start(@Nullable ThreadPool pool, int threads, UnaryOperator<String> handler)
      throws Exception {
    return switch (this) {
      case TOMCAT -> TomcatServer.start(pool, threads, handler);
      case JETTY -> JettyServer.start(pool, threads, handler);
      case GRPC -> GrpcServer.start(pool, handler);
    };
  }
}
