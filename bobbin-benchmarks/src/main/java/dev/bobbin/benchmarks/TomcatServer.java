package dev.bobbin.benchmarks;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.bobbin.ThreadPool;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.UnaryOperator;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.apache.catalina.Globals;
import org.apache.catalina.startup.ExpandWar;
import org.apache.catalina.startup.Tomcat;
import org.apache.coyote.http11.Http11NioProtocol;
import org.jspecify.annotations.Nullable;

/** Tomcat with one servlet, which answers the query. */
final class TomcatServer {
  /** Held here, as a logger that is collected forgets its level. */
  private static final Logger LOG = Logger.getLogger("org.apache");

  private TomcatServer() {}

  static Server.Open start(@Nullable ThreadPool pool, int threads, UnaryOperator<String> handler)
      throws Exception {
    LOG.setLevel(Level.SEVERE);
    Path folder = Files.createTempDirectory("bench-tomcat");
    Tomcat tomcat = new Tomcat();
    tomcat.setBaseDir(folder.toString());
    tomcat.setPort(0);
    Http11NioProtocol protocol = (Http11NioProtocol) tomcat.getConnector().getProtocolHandler();
    protocol.setAddress(Server.LOOPBACK);
    protocol.setMaxKeepAliveRequests(-1);
    protocol.setMaxThreads(threads);
    if (pool != null) {
      protocol.setExecutor(pool);
    }
    Tomcat.addServlet(tomcat.addContext("", null), "answer", new Answer(handler)).addMapping("/");
    tomcat.start();
    return new Server.Open(
        () -> new HttpConnection(protocol.getLocalPort()),
        () -> {
          tomcat.stop();
          tomcat.destroy();
          ExpandWar.delete(folder.toFile());
          // Or the next Tomcat in this JVM would make the folder again.
          System.clearProperty(Globals.CATALINA_HOME_PROP);
        });
  }

  @SuppressWarnings("serial") // It is never serialized.
  private static final class Answer extends HttpServlet {
    private final UnaryOperator<String> handler;

    Answer(UnaryOperator<String> handler) {
      this.handler = handler;
    }

    @Override
    protected void doGet(HttpServletRequest request, HttpServletResponse response)
        throws IOException {
      response.getOutputStream().write(handler.apply(request.getQueryString()).getBytes(US_ASCII));
    }
  }
}
