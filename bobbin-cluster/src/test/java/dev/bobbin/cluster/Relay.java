package dev.bobbin.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Collections;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;

/** Stands between clients and a test's server, and breaks their connections in several ways. */
final class Relay implements AutoCloseable {
  private final ServerSocket entrance = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
  private final int serverPort;
  private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
  private final Set<Socket> silenced = ConcurrentHashMap.newKeySet();
  private final AtomicReference<String> fatalReply = new AtomicReference<>();
  private volatile boolean down;

  Relay(LocalServer server) throws IOException {
    this.serverPort = server.port();
    inBackground(this::accept);
  }

  String url() {
    return "redis://127.0.0.1:" + entrance.getLocalPort();
  }

  /** Closes every connection, and each new one until {@link #mend}. */
  synchronized void cut() {
    down = true;
    sockets.forEach(this::drop);
  }

  void mend() {
    down = false;
  }

  /** Leaves the present connections open, but passes nothing more along them. */
  void silence() {
    silenced.addAll(sockets);
  }

  /** Closes the connection of the next reply that holds this text, in place of delivering it. */
  void loseReplyWith(String text) {
    fatalReply.set(text);
  }

  boolean hasLostTheReply() {
    return fatalReply.get() == null;
  }

  @Override
  public void close() throws IOException {
    entrance.close();
    cut();
  }

  private void accept() {
    while (!entrance.isClosed()) {
      Socket client = new Socket();
      try {
        client = entrance.accept();
        join(client);
      } catch (IOException serverIsAway) {
        drop(client);
      }
    }
  }

  private synchronized void join(Socket client) throws IOException {
    if (down) {
      throw new IOException("cut");
    }
    Socket server = new Socket(InetAddress.getLoopbackAddress(), serverPort);
    Collections.addAll(sockets, client, server);
    inBackground(() -> pump(client, server, false));
    inBackground(() -> pump(server, client, true));
  }

  private void pump(Socket from, Socket to, boolean replies) {
    byte[] buffer = new byte[65_536];
    try {
      to.setTcpNoDelay(true);
      InputStream in = from.getInputStream();
      for (int count = in.read(buffer); count > 0; count = in.read(buffer)) {
        String fatal = replies ? fatalReply.get() : null;
        if (fatal != null && new String(buffer, 0, count, UTF_8).contains(fatal)) {
          fatalReply.set(null);
          return;
        }
        if (!silenced.contains(from)) {
          to.getOutputStream().write(buffer, 0, count);
        }
      }
    } catch (IOException closed) {
      return;
    } finally {
      drop(from);
      drop(to);
    }
  }

  private void drop(Socket socket) {
    sockets.remove(socket);
    try {
      socket.close();
    } catch (IOException unexpected) {
      throw new UncheckedIOException(unexpected);
    }
  }

  private static void inBackground(Runnable work) {
    Thread thread = new Thread(work, "relay");
    thread.setDaemon(true);
    thread.start();
  }
}
