package dev.bobbin.servers;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.net.SocketException;
import java.util.concurrent.Future;

/** A client on plain sockets, which never retries and so shows just what a server did. */
abstract class HttpFixture extends Fixture {
  static final String CLOSED = "closed with no response";

  int port;

  /** Sends a request. The future gives the body if all is well, or else what came instead. */
  Future<String> request(String name) {
    return request(connect(), name);
  }

  Socket connect() {
    try {
      Socket socket = new Socket(LOOPBACK, port);
      closing(socket);
      return socket;
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  static Future<String> request(Socket socket, String name) {
    return inBackground(() -> {
      try (socket) {
        socket.getOutputStream().write(("GET /?" + name + " HTTP/1.0\r\n\r\n").getBytes(US_ASCII));
        return outcome(new String(socket.getInputStream().readAllBytes(), US_ASCII));
      } catch (SocketException reset) {
        return CLOSED;
      }
    });
  }

  private static String outcome(String response) {
    if (response.startsWith("HTTP/1.1 200")) {
      return response.split("\r\n\r\n", 2)[1];
    }
    return response.lines().findFirst().orElse(CLOSED);
  }
}
