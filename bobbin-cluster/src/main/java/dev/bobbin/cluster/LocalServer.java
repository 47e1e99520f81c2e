package dev.bobbin.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A throw-away Redis or Valkey server on a free loopback port, for tests and demos that need more
 * than one process. It needs a POSIX shell, and ends with this JVM even if that is killed.
 */
public final class LocalServer implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofSeconds(60);
  private static final long POLL_MILLIS = 10;

  /** The shell becomes the server, and leaves a child to kill it when standard input closes. */
  private static final String UNTIL_INPUT_ENDS =
      "exec 3<&0; (read line <&3; kill -9 $$) >/dev/null 2>&1 & exec \"$@\"";

  private final List<String> command = new ArrayList<>();
  private final Path folder;
  private final int port;
  private Process process;

  private LocalServer(Path program, String... options) throws IOException {
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      this.port = free.getLocalPort();
    }
    this.folder = Files.createTempDirectory("bobbin-server");
    Collections.addAll(command, "sh", "-c", UNTIL_INPUT_ENDS, "sh", program.toString());
    Collections.addAll(command, "--port", Integer.toString(port), "--save", "");
    Collections.addAll(command, options);
    Collections.addAll(command, "--bind", "127.0.0.1");
    this.process = launch();
  }

  /** Says how to install a server, or nothing if there is one on the {@code PATH}. */
  public static Optional<String> missing() {
    return program().isPresent()
        ? Optional.empty()
        : Optional.of(
            "Neither redis-server nor valkey-server is on the PATH. Install one, as with"
                + " \"apt install redis-server\" or \"brew install valkey\".");
  }

  /**
   * Starts a server that saves nothing, unless options such as {@code "--appendonly", "yes"} say
   * otherwise, and returns once it is ready.
   *
   * @throws IOException if none is installed, or it does not start
   */
  public static LocalServer start(String... options) throws IOException {
    Path program = program().orElseThrow(() -> new IOException(missing().orElse("")));
    LocalServer server = new LocalServer(program, options);
    try {
      server.awaitReady();
      return server;
    } catch (IOException failure) {
      server.close();
      throw failure;
    }
  }

  /** Returns the port, which stays the same after a restart. */
  public int port() {
    return port;
  }

  /** Returns the URL for {@link ClusterQueueBuilder#connect}. */
  public String url() {
    return "redis://127.0.0.1:" + port;
  }

  /** Kills the server with no warning, as a crash would. Its files stay. */
  public void kill() throws IOException {
    process.getOutputStream().close();
    process.onExit().join();
  }

  /** Kills the server if it runs, and starts it again from its files. */
  public void restart() throws IOException {
    kill();
    process = launch();
    awaitReady();
  }

  /** Kills the server, and deletes its files. */
  @Override
  public void close() throws IOException {
    kill();
    if (Files.exists(folder)) {
      try (Stream<Path> files = Files.walk(folder)) {
        for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
          Files.delete(file);
        }
      }
    }
  }

  private static Optional<Path> program() {
    return Pattern.compile(File.pathSeparator)
        .splitAsStream(System.getenv().getOrDefault("PATH", ""))
        .flatMap(each -> Stream.of(Path.of(each, "redis-server"), Path.of(each, "valkey-server")))
        .filter(Files::isExecutable)
        .map(Path::toAbsolutePath)
        .findFirst();
  }

  private Process launch() throws IOException {
    return new ProcessBuilder(command)
        .directory(folder.toFile())
        .redirectErrorStream(true)
        .redirectOutput(folder.resolve("log").toFile())
        .start();
  }

  private void awaitReady() throws IOException {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    while (true) {
      boolean hopeless = !process.isAlive() || System.nanoTime() - deadline > 0;
      String log = new String(Files.readAllBytes(folder.resolve("log")), UTF_8);
      if (log.contains("Ready to accept connections")) {
        return;
      }
      if (hopeless) {
        throw new IOException("The server did not start. It said:\n" + log);
      }
      LockSupport.parkNanos(MILLISECONDS.toNanos(POLL_MILLIS));
    }
  }
}
