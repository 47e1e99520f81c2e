package dev.bobbin.benchmarks;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.EOFException;
import java.io.IOException;
import java.net.Socket;

/** A kept-alive socket. A real client would take more of the cores than the server does. */
final class HttpConnection implements Server.Client {
  private static final String END_OF_HEAD = "\r\n\r\n";
  private static final String LENGTH = "\r\nContent-Length: ";

  private final Socket socket;
  private final byte[] buffer = new byte[1_024];

  HttpConnection(int port) throws IOException {
    socket = new Socket(Server.LOOPBACK, port);
    socket.setTcpNoDelay(true);
  }

  @Override
  public String ask(String text) throws IOException {
    String request = "GET /?" + text + " HTTP/1.1\r\nHost: localhost" + END_OF_HEAD;
    socket.getOutputStream().write(request.getBytes(ISO_8859_1));
    String response = read();
    while (!response.contains(END_OF_HEAD)) {
      response += read();
    }
    int field = response.indexOf(LENGTH);
    if (!response.startsWith("HTTP/1.1 200") || field < 0) {
      throw new IOException("Expected status 200 and a length, but got " + response);
    }
    int digits = field + LENGTH.length();
    int length = Integer.parseInt(response, digits, response.indexOf('\r', digits), 10);
    String body = response.substring(response.indexOf(END_OF_HEAD) + END_OF_HEAD.length());
    while (body.length() < length) {
      body += read();
    }
    return body;
  }

  private String read() throws IOException {
    int count = socket.getInputStream().read(buffer);
    if (count < 0) {
      throw new EOFException("The server closed the connection");
    }
    return new String(buffer, 0, count, ISO_8859_1);
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}
