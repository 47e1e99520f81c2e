package dev.bobbin.console;

import static java.net.HttpURLConnection.HTTP_NOT_FOUND;

/** Ends a request with an HTTP status and a message for the person who made it. */
final class Refusal extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final int status;

  Refusal(int status, String message) {
    super(message);
    this.status = status;
  }

  Refusal(int status, Exception cause) {
    super(cause.getMessage(), cause);
    this.status = status;
  }

  static Refusal notFound() {
    return new Refusal(HTTP_NOT_FOUND, "There is nothing at this address.");
  }

  Reply reply() {
    return Reply.text(status, String.valueOf(getMessage()));
  }
}
