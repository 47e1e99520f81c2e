package dev.bobbin.benchmarks;

import dev.bobbin.ThreadPool;
import java.util.function.UnaryOperator;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.util.Callback;
import org.eclipse.jetty.util.thread.ExecutorThreadPool;
import org.eclipse.jetty.util.thread.QueuedThreadPool;
import org.jspecify.annotations.Nullable;

/** Jetty with one handler, which answers the query. */
final class JettyServer {
  private JettyServer() {}

  static Server.Open start(@Nullable ThreadPool pool, int threads, UnaryOperator<String> handler)
      throws Exception {
    var jetty =
        new org.eclipse.jetty.server.Server(
            pool == null ? new QueuedThreadPool(threads) : onBobbin(pool));
    ServerConnector connector = new ServerConnector(jetty);
    connector.setHost(Server.LOOPBACK.getHostAddress());
    jetty.addConnector(connector);
    // Declared as blocking, as a servlet is. Jetty would run any other without its pool.
    jetty.setHandler(
        new Handler.Abstract() {
          @Override
          public boolean handle(Request request, Response response, Callback callback) {
            String answer = handler.apply(request.getHttpURI().getQuery());
            Content.Sink.write(response, true, answer, callback);
            return true;
          }
        });
    jetty.start();
    return new Server.Open(() -> new HttpConnection(connector.getLocalPort()), jetty::stop);
  }

  private static ExecutorThreadPool onBobbin(ThreadPool pool) {
    ExecutorThreadPool threads = new ExecutorThreadPool(pool);
    threads.setName(pool.name());
    return threads;
  }
}
